#include "shapes_file.hpp"

#include <algorithm>
#include <regex>
#include <sstream>

#include "csv.hpp"
#include "files.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/decoded.hpp"

namespace kukri::cli {
namespace {

using ops::ValueError;

std::string ReadText(const std::string& path)
{
    constexpr size_t kMaxBytes = 4 << 20;
    std::string text(kMaxBytes + 1, '\0');
    text.resize(InputFile(path).Read(text.data(), text.size()));
    if (text.size() > kMaxBytes) throw ValueError(Concat(path, " is larger than 4 MiB, the limit for a shapes file"));
    return sim::Decoded(text);
}

std::string Normalised(std::string cell)
{
    for (char& c : cell) c = c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<uint8_t>(c)));
    return cell;
}

/// Also "1,024", "1 024" and "1024.0". "1.024" is refused: it may be a thousand, or a fraction.
std::optional<int64_t> ParseSize(const std::string& text)
{
    static const std::regex kWhole(R"(\+?(\d{1,15}|[1-9]\d{0,2}(?:[, '_]\d{3}){1,4})(?:[.,]00?)?)");
    std::smatch match;
    if (text.size() > 32 || !std::regex_match(text, match, kWhole)) return std::nullopt;
    int64_t value = 0;
    for (const char c : match.str(1)) value = c >= '0' && c <= '9' ? value * 10 + (c - '0') : value;
    return value;
}

std::optional<int64_t> ParseSwitch(const std::string& text)
{
    const std::string word = Normalised(text);
    if (word == "true" || word == "yes" || word == "y") return 1;
    if (word == "false" || word == "no" || word == "n" || word.empty()) return 0;
    const std::optional<int64_t> value = ParseSize(text);
    return value <= 1 ? value : std::nullopt;
}

std::string Joined(const std::vector<std::string>& parts, const char* separator)
{
    std::string text;
    for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
    return text;
}

class Table {
public:
    Table(const std::string& path, const ops::Workload& workload, const CsvRow& header)
        : path_(path), workload_(workload)
    {
        std::transform(header.cells.begin(), header.cells.end(), std::back_inserter(columns_), Normalised);
    }

    bool HasEverySize() const
    {
        return std::all_of(workload_.sizes.begin(), workload_.sizes.end(), [&](const std::string& size) {
            return std::count(columns_.begin(), columns_.end(), size) > 0;
        });
    }

    NamedSizes Parse(const CsvRow& row) const
    {
        for (size_t i = columns_.size(); i < row.cells.size(); ++i) {
            if (!row.cells[i].empty())
                throw ValueError(Concat(path_, ':', row.line, ": the row has more cells than the header"));
        }
        NamedSizes result{Cell(row, "name"), {}};
        for (const std::string& size : workload_.sizes)
            result.sizes[size] = Value(row, size, ParseSize, "a whole number");
        for (const std::string& name : workload_.switches) result.sizes[name] = Value(row, name, ParseSwitch, "0 or 1");
        if (result.name.empty()) result.name = FormatShape(result.sizes, workload_);
        return result;
    }

private:
    std::string Cell(const CsvRow& row, const std::string& column) const
    {
        if (std::count(columns_.begin(), columns_.end(), column) > 1)
            throw ValueError(Concat(path_, " has two columns named ", column));
        const size_t index = std::find(columns_.begin(), columns_.end(), column) - columns_.begin();
        return index < std::min(columns_.size(), row.cells.size()) ? row.cells[index] : "";
    }

    int64_t Value(const CsvRow& row, const std::string& column, std::optional<int64_t> (*parse)(const std::string&),
                  const char* kind) const
    {
        const std::string cell = Cell(row, column);
        if (const std::optional<int64_t> value = parse(cell)) return *value;
        throw ValueError(
            Concat(path_, ':', row.line, ": ", column, " is '", cell.substr(0, 40), "'; it must be ", kind));
    }

    const std::string& path_;
    const ops::Workload& workload_;
    std::vector<std::string> columns_;
};

} // namespace

NamedSizes ParseShape(const std::string& text, const ops::Workload& workload)
{
    std::string numbers = Normalised(text);
    ops::Sizes switches;
    for (const std::string& name : workload.switches) {
        const size_t at = (numbers + ',').find(',' + name + ',');
        switches[name] = at != std::string::npos ? 1 : 0;
        if (at != std::string::npos) numbers.erase(at, name.size() + 1);
    }
    const std::vector<CsvRow> rows = SplitCsv(numbers, numbers.find(',') == std::string::npos ? 'x' : ',');
    NamedSizes result{numbers, {}};
    for (size_t i = 0; rows.size() == 1 && rows[0].cells.size() == workload.sizes.size() && i < workload.sizes.size();
         ++i) {
        if (const std::optional<int64_t> value = ParseSize(rows[0].cells[i])) result.sizes[workload.sizes[i]] = *value;
    }
    if (result.sizes.size() != workload.sizes.size()) {
        throw ValueError(Concat("the shape is '", text, "'; it must be whole numbers, as ",
                                Joined(workload.sizes, " x "), switches.empty() ? "" : ", perhaps followed by ,",
                                Joined(workload.switches, " or ,")));
    }
    result.sizes.merge(switches);
    return result;
}

NamedSizes ParseInputShapes(const std::string& text)
{
    NamedSizes result{Normalised(text), {}};
    std::istringstream shapes(result.name + '/');
    for (std::string shape; std::getline(shapes, shape, '/');) {
        ops::Dims& dims = result.inputs.emplace_back();
        std::istringstream extents(shape + 'x');
        for (std::string extent; std::getline(extents, extent, 'x');) {
            if (!ParseSize(extent))
                throw ValueError(
                    Concat("the shape is '", text, "'; it must be like 8x2048 for all inputs, or 8x64/64x32 for each"));
            dims.push_back(*ParseSize(extent));
        }
    }
    return result;
}

std::string FormatShape(const ops::Sizes& sizes, const ops::Workload& workload)
{
    std::string text;
    for (const std::string& size : workload.sizes) text += Concat(text.empty() ? "" : "x", sizes.at(size));
    return text;
}

std::vector<NamedSizes> ReadShapesFile(const std::string& path, const ops::Workload& workload)
{
    const std::string text = ReadText(path);
    for (const char separator : {',', ';', '\t', '|'}) {
        const std::vector<CsvRow> rows = SplitCsv(text, separator);
        // Whatever stands above the header is a title.
        for (auto header = rows.begin(); header != rows.end(); ++header) {
            const Table table(path, workload, *header);
            if (!table.HasEverySize()) continue;
            std::vector<NamedSizes> cases;
            for (auto row = header + 1; row != rows.end(); ++row) {
                if (row->cells != header->cells) cases.push_back(table.Parse(*row));
            }
            if (cases.empty()) throw ValueError(Concat(path, " has a header and no shapes"));
            return cases;
        }
    }
    throw ValueError(Concat(path, " has no header row with the columns ", Joined(workload.sizes, ", ")));
}

} // namespace kukri::cli
