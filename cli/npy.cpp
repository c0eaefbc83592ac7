#include "npy.hpp"

#include <algorithm>
#include <charconv>

#include "kukri/core/status.hpp"

namespace kukri::cli {
namespace {

using ops::DType;
using ops::ValueError;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderBytes = 1 << 20;
constexpr size_t kMaxDimensions = 64; // NumPy's own limit

struct Header {
    std::optional<std::string> descr;
    std::optional<bool> fortranOrder;
    std::optional<ops::Dims> shape;
};

/// The header is the text of a Python dict with three keys.
class HeaderParser {
public:
    HeaderParser(std::string_view text, const std::string& path) : text_(text), path_(path) {}

    Header Parse()
    {
        Header header;
        Expect("{");
        while (!Take("}")) {
            const std::string key = String();
            Expect(":");
            if (key == "descr") {
                if (Take("["))
                    throw ops::TypeError(Concat(path_, " holds records; save each field as a file of its own"));
                header.descr = String();
            } else if (key == "fortran_order") {
                header.fortranOrder = Take("True");
                if (!*header.fortranOrder) Expect("False");
            } else if (key == "shape") {
                header.shape = Shape();
            } else {
                Fail("an unknown key");
            }
            Take(",");
        }
        if (!header.descr || !header.fortranOrder || !header.shape) Fail("descr, fortran_order or shape is missing");
        return header;
    }

private:
    [[noreturn]] void Fail(const std::string& reason) const
    {
        throw ValueError(Concat(path_, " has a damaged .npy header: ", reason));
    }

    void SkipSpace() { text_.remove_prefix(std::min(text_.size(), text_.find_first_not_of(" \t\r\n"))); }

    bool Take(std::string_view token)
    {
        SkipSpace();
        if (text_.substr(0, token.size()) != token) return false;
        text_.remove_prefix(token.size());
        return true;
    }

    void Expect(std::string_view token)
    {
        if (!Take(token)) Fail(Concat("expected ", token));
    }

    std::string String()
    {
        const bool doubled = Take("\"");
        if (!doubled) Expect("'");
        const size_t end = text_.find(doubled ? '"' : '\'');
        if (end == std::string_view::npos) Fail("a string does not end");
        std::string value(text_.substr(0, end));
        text_.remove_prefix(end + 1);
        return value;
    }

    ops::Dims Shape()
    {
        ops::Dims shape;
        Expect("(");
        while (!Take(")")) {
            int64_t extent = 0;
            const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), extent);
            if (error != std::errc{} || extent < 0 || shape.size() == kMaxDimensions)
                Fail("the shape is not a tuple of sizes");
            text_.remove_prefix(end - text_.data());
            shape.push_back(extent);
            Take("L"); // Python 2's long integers
            if (Take(")")) break;
            Expect(",");
        }
        return shape;
    }

    std::string_view text_;
    const std::string& path_;
};

/// NumPy's name for a type code such as "<f4".
std::string TypeName(const std::string& descr)
{
    // The format has no bfloat16. This is how ml_dtypes' arrays are saved; NumPy's own two-byte void is "|V2".
    if (descr == "<V2") return "bfloat16";
    const std::string code = descr.substr(std::min(descr.size(), descr.find_first_not_of("<>|=")));
    if (code == "b1") return "bool";
    if (code == "O") return "an array of Python objects";
    constexpr std::pair<char, const char*> kKinds[] = {{'f', "float"}, {'i', "int"}, {'u', "uint"}, {'c', "complex"}};
    for (const auto& [letter, kind] : kKinds) {
        for (int bytes = 1; bytes <= 32; bytes *= 2) {
            if (code == Concat(letter, bytes)) return Concat(kind, 8 * bytes);
        }
    }
    return Concat("of type '", descr.substr(0, 16), "'");
}

std::string TypeCode(DType type)
{
    if (type == DType::BFloat16) return "<V2";
    const char kind = NameOf(type)[0]; // f, i, u or b
    return Concat(SizeOf(type) == 1 ? '|' : '<', kind, SizeOf(type));
}

} // namespace

NpyReader::NpyReader(const std::string& path) : file_(path)
{
    Header header = HeaderParser(ReadHeader(), path).Parse();
    const DType type = ops::ParseDType(TypeName(*header.descr), path);
    bigEndian_ = header.descr->front() == '>';

    if (*header.fortranOrder) std::reverse(header.shape->begin(), header.shape->end());
    try {
        desc_ = ops::TensorDesc::Dense(type, *header.shape);
    } catch (const ops::MemoryError& error) {
        throw ops::MemoryError(Concat(path, ": ", error.what()));
    }
    if (*header.fortranOrder) {
        std::reverse(desc_.shape.begin(), desc_.shape.end());
        std::reverse(desc_.strides.begin(), desc_.strides.end());
    }
    if (const std::optional<int64_t> left = file_.BytesLeft(); left && *left < desc_.Bytes()) Truncated(*left);
}

std::string NpyReader::ReadHeader()
{
    const std::string& path = file_.Path();
    const auto read = [&](size_t bytes) {
        std::string text(bytes, '\0');
        if (file_.Read(text.data(), bytes) < bytes)
            throw ValueError(Concat(path, " is truncated: it ends inside its header"));
        return text;
    };
    std::string magic(kMagic.size(), '\0');
    magic.resize(file_.Read(magic.data(), magic.size()));
    if (magic.empty()) throw ValueError(Concat(path, " is empty"));
    if (magic.rfind("PK", 0) == 0)
        throw ValueError(
            Concat(path, " is a zip archive (.npz or .pt), not a .npy file; save each array with np.save"));
    if (kMagic.substr(0, magic.size()) != magic)
        throw ValueError(Concat(path, " is not a .npy file; write it with np.save"));

    const int version = static_cast<uint8_t>(read(2)[0]);
    if (version < 1 || version > 3)
        throw ValueError(Concat(path, " has .npy format version ", version, "; versions 1 to 3 are supported"));
    const std::string field = read(version == 1 ? 2 : 4);
    uint32_t length = 0;
    std::memcpy(&length, field.data(), field.size());
    if (length > kMaxHeaderBytes)
        throw ValueError(Concat(path, " has a damaged .npy header: it claims ", length, " bytes"));
    return read(length);
}

void NpyReader::Truncated(int64_t present) const
{
    throw ValueError(Concat(file_.Path(), " is truncated: shape ", ops::Format(desc_.shape), " of ", NameOf(desc_.type),
                            " needs ", desc_.Bytes(), " bytes of data, and it has ", present));
}

ops::HostTensor NpyReader::Read()
{
    ops::HostTensor tensor(desc_);
    const auto got = static_cast<int64_t>(file_.Read(tensor.data, desc_.Bytes()));
    if (got < desc_.Bytes()) Truncated(got);
    auto* bytes = static_cast<char*>(tensor.data);
    const int64_t size = SizeOf(desc_.type);
    for (int64_t at = 0; bigEndian_ && at < got; at += size) std::reverse(bytes + at, bytes + at + size);
    return tensor;
}

void WriteNpy(OutputFile& file, const ops::TensorRef& tensor)
{
    constexpr size_t kPrefix = kMagic.size() + 4;
    constexpr size_t kAlignment = 64;
    std::string header = Concat("{'descr': '", TypeCode(tensor.desc.type),
                                "', 'fortran_order': False, 'shape': ", ops::Format(tensor.desc.shape), ", }");
    header.append(kAlignment - 1 - (kPrefix + header.size()) % kAlignment, ' ').push_back('\n');
    header = Concat(kMagic, '\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256),
                    header);
    file.Write(header.data(), header.size());
    file.Write(tensor.data, tensor.desc.Bytes());
}

} // namespace kukri::cli
