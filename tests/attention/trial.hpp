// An attention problem with random data, and its answer by plain fp64 loops. Whatever must not be read is NaN.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "kukri/arch/device_array.hpp"
#include "kukri/attention/attention.hpp"

namespace kukri::test {

using Random = std::mt19937;

inline int64_t Between(Random& random, int64_t least, int64_t most)
{
    return std::uniform_int_distribution<int64_t>(least, most)(random);
}

inline int64_t OneOf(Random& random, const std::vector<int64_t>& values) { return values[random() % values.size()]; }

struct AttentionCase {
    enum Layout : uint8_t { Dense, Strided, Lengths, Packed, Paged };

    AttentionShape shape;
    Layout layout = Dense;
    Window window{};
    AttentionMask::Kind mask = AttentionMask::None;
    AttentionTiling tiling{};
    int cores = 0;
    int64_t pageSize = 16;
    int64_t depth = 0; ///< of a projection

    static AttentionCase Draw(Random& random)
    {
        AttentionCase drawn;
        const int64_t kvHeads = OneOf(random, {1, 1, 2, 3}), dim = OneOf(random, {1, 8, 16, 33, 64, 80, 130});
        drawn.shape = {Between(random, 1, 3),
                       kvHeads * OneOf(random, {1, 1, 3, 4}),
                       kvHeads,
                       OneOf(random, {1, 1, 2, 7, 30, 65, 150}),
                       OneOf(random, {1, 9, 127, 128, 200, 515}),
                       dim,
                       OneOf(random, {dim, dim, 5, 144})};
        drawn.layout = static_cast<Layout>(Between(random, Dense, Paged));
        drawn.window = {OneOf(random, {Window::kAll, Window::kAll, 0, 5, 140}), OneOf(random, {Window::kAll, 0, 0, 3}),
                        random() % 2 == 0};
        drawn.mask = static_cast<AttentionMask::Kind>(Max(Between(random, -3, AttentionMask::AddedFloat), 0));
        drawn.tiling = {OneOf(random, {0, 0, 5, 48, 200}), OneOf(random, {0, 128, 256}),
                        OneOf(random, {0, 1, 1, 2, 5})};
        drawn.cores = static_cast<int>(OneOf(random, {0, 1, 2, 3}));
        drawn.pageSize = OneOf(random, {1, 7, 16, 128, 256});
        return drawn;
    }
};

inline std::ostream& operator<<(std::ostream& out, const AttentionCase& c)
{
    const AttentionShape& s = c.shape;
    return out << Extents{s.batch, s.heads, s.kvHeads, s.queries, s.keys}.Text() << " dim " << s.dim << ", "
               << s.valueDim << " layout " << int{c.layout} << " window " << c.window.before << ", " << c.window.after
               << ", " << c.window.fromEnd << " mask " << int{c.mask} << " tiling " << c.tiling.rows << ", "
               << c.tiling.keys << ", " << c.tiling.splits << " cores " << c.cores << " page " << c.pageSize;
}

template <class ArchTag, class T>
class AttentionTrial {
public:
    using Change = std::function<double(double score, int64_t head, int64_t position, int64_t key)>;

    AttentionTrial(const AttentionCase& problem, Random& random) : case_(problem), s_(problem.shape), random_(random)
    {
        args.shape = s_;
        args.window = problem.window;
        args.tiling = problem.tiling;
        args.cores = problem.cores;
        DrawLengths();
        const int64_t depth = problem.depth;
        const int64_t queries = Packed() ? queryStarts_.back() : s_.queries, batches = Packed() ? 1 : s_.batch;
        q_ = Make(batches, depth > 0 ? 1 : s_.heads, queries, depth > 0 ? depth : s_.dim, Packed());
        out_ = Make(batches, s_.heads, queries, s_.valueDim, Packed());
        logSumExp_ = Make(batches, s_.heads, queries, 1, Packed());
        for (Array* array : {&k_, &v_}) {
            const int64_t row = array == &k_ ? s_.dim : s_.valueDim;
            *array = Paged() ? Make(args.pages.count, s_.kvHeads, problem.pageSize, row, true)
                             : Make(batches, s_.kvHeads, Packed() ? keyStarts_.back() : s_.keys, row, Packed());
        }
        for (int64_t b = 0; b < s_.batch; ++b) {
            for (int64_t i = 0; i < queries_[b] * q_.heads; ++i)
                Fill(q_, QueryAt(q_, b, i % q_.heads, i / q_.heads), 2);
            for (int64_t i = 0; i < keys_[b] * s_.kvHeads; ++i) {
                for (Array* array : {&k_, &v_}) Fill(*array, KeyAt(*array, b, i % s_.kvHeads, i / s_.kvHeads), 2);
            }
        }
        args.q = Upload<const T>(q_), args.k = Upload<const T>(k_), args.v = Upload<const T>(v_);
        args.out = Upload<T>(out_);
        if (random() % 2 == 0) args.logSumExp = Upload<float>(logSumExp_);
        if (problem.mask != AttentionMask::None) DrawMask();
        if (depth == 0) return;
        weights_ = Make(1, 1, s_.heads * s_.dim, depth, false);
        for (int64_t row = 0; row < s_.heads * s_.dim; ++row)
            Fill(weights_, row * weights_.token, 2 / std::sqrt(depth));
        args.projection = {{Upload<const T>(weights_).data, weights_.token}, depth};
    }

    /// Runs it in a workspace full of NaN.
    template <class Flash, class... Expression>
    Status Launch(const Expression&... expression)
    {
        typename Flash::Arguments all{args, expression...};
        KUKRI_TRY(Flash::CanImplement(all));
        const size_t bytes = Flash::GetWorkspaceSize(all);
        all.workspace = {Keep(std::vector<uint8_t>(bytes, 0xFF)), bytes};
        KUKRI_TRY(Flash{}(all));
        return Runtime<ArchTag>::Synchronize();
    }

    std::vector<double> Result() const { return Download(args.out.data, out_); }

    testing::AssertionResult Verify(const Change& change = nullptr) const
    {
        std::vector<double> out = Result(), logs = Download(args.logSumExp.data, logSumExp_);
        for (int64_t b = 0; b < s_.batch; ++b) {
            for (int64_t row = 0; row < s_.heads * queries_[b]; ++row) {
                const int64_t head = row % s_.heads, i = row / s_.heads;
                const auto [values, logSumExp] = Expected(b, head, i, change);
                auto failure = testing::AssertionFailure()
                               << case_ << ": row " << b << ", " << head << ", " << i << " has ";
                for (int64_t col = 0; col < s_.valueDim; ++col) {
                    const double found = std::exchange(out[QueryAt(out_, b, head, i) + col], NAN);
                    if (!(std::abs(found - values[col]) <= Tolerance()))
                        return failure << found << " in " << col << ", not " << values[col];
                }
                const double found = logs.empty() ? logSumExp : logs[QueryAt(logSumExp_, b, head, i)];
                if (found != logSumExp && !(std::abs(found - logSumExp) <= 4 * ScoreError()))
                    return failure << "the log-sum-exp " << found << ", not " << logSumExp;
            }
        }
        if (std::all_of(out.begin(), out.end(), [](double x) { return std::isnan(x); }))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << case_ << ": it wrote outside the output";
    }

    template <class U>
    U* Keep(const std::vector<U>& values)
    {
        const auto array = std::make_shared<DeviceArray<ArchTag, U>>(values);
        memory_.push_back(array);
        return array->Data();
    }

    AttentionOperands<T> args{};

private:
    static constexpr double kRounding = sizeof(T) == 4 ? 0x1p-24 : (std::is_same_v<T, half> ? 0x1p-11 : 0x1p-8);

    struct Array {
        int64_t heads, row, batch, head, token;
        std::vector<double> values;
    };

    bool Packed() const { return case_.layout == AttentionCase::Packed; }
    bool Paged() const { return case_.layout == AttentionCase::Paged; }

    /// A projected query may round the other way than the reference's.
    double ScoreError() const
    {
        return 0x1p-21 * (4 + std::sqrt(s_.dim + s_.keys)) + (case_.depth > 0 ? kRounding : 0);
    }
    /// Values are below 2. The weights and the result are each rounded once.
    double Tolerance() const { return 2 * (2 * kRounding + ScoreError()); }

    void DrawLengths()
    {
        const bool varies = case_.layout >= AttentionCase::Lengths;
        for (int64_t b = 0; b < s_.batch; ++b) {
            queries_.push_back(
                static_cast<int32_t>(Packed() && b > 0 ? OneOf(random_, {0, 1, s_.queries / 2}) : s_.queries));
            keys_.push_back(
                static_cast<int32_t>(varies && b > 0 ? OneOf(random_, {0, Between(random_, 0, s_.keys)}) : s_.keys));
            queryStarts_.push_back(queryStarts_.back() + queries_.back());
            keyStarts_.push_back(keyStarts_.back() + keys_.back());
        }
        if (Packed()) args.sequences = {Keep(queryStarts_), Keep(keyStarts_), queryStarts_.back(), keyStarts_.back()};
        if (varies && !Packed()) args.sequences.keyLengths = Keep(keys_);
        if (!Paged()) return;
        table_.resize(s_.batch * CeilDiv(s_.keys, case_.pageSize));
        std::iota(table_.begin(), table_.end(), 1);
        std::shuffle(table_.begin(), table_.end(), random_);
        args.pages = {Keep(table_), case_.pageSize, static_cast<int64_t>(table_.size()) + 1};
    }

    Array Make(int64_t batches, int64_t heads, int64_t tokens, int64_t row, bool tokensFirst) const
    {
        const bool strided = case_.layout == AttentionCase::Strided;
        const int64_t pitch = row + (strided ? 3 : 0), batch = heads * tokens * pitch;
        tokensFirst = tokensFirst || strided;
        return {heads,
                row,
                batch,
                tokensFirst ? pitch : tokens * pitch,
                tokensFirst ? heads * pitch : pitch,
                std::vector<double>(batches * batch, NAN)};
    }

    void Fill(Array& array, int64_t first, double most)
    {
        std::uniform_real_distribution<float> uniform(-1, 1);
        for (int64_t i = 0; i < array.row; ++i)
            array.values[first + i] = static_cast<float>(static_cast<T>(uniform(random_) * static_cast<float>(most)));
    }

    template <class U>
    Heads<U> Upload(const Array& array)
    {
        U* data = Keep(std::vector<std::remove_const_t<U>>(array.values.begin(), array.values.end()));
        return case_.layout == AttentionCase::Strided ? Heads<U>{data, array.batch, array.head, array.token}
                                                      : Heads<U>{data};
    }

    template <class U>
    static std::vector<double> Download(const U* data, const Array& array)
    {
        std::vector<U> values(data == nullptr ? 0 : array.values.size());
        if (!values.empty()) Runtime<ArchTag>::Download(values.data(), data, values.size() * sizeof(U)).ThrowIfFailed();
        std::vector<double> wide(values.size());
        std::transform(values.begin(), values.end(), wide.begin(), [](U x) { return static_cast<float>(x); });
        return wide;
    }

    int64_t QueryAt(const Array& array, int64_t b, int64_t head, int64_t i) const
    {
        return head * array.head + i * array.token + (Packed() ? queryStarts_[b] * array.token : b * array.batch);
    }

    int64_t KeyAt(const Array& array, int64_t b, int64_t head, int64_t j) const
    {
        if (!Paged())
            return head * array.head + j * array.token + (Packed() ? keyStarts_[b] * array.token : b * array.batch);
        const int64_t page = table_[b * CeilDiv(s_.keys, case_.pageSize) + j / case_.pageSize];
        return page * array.batch + head * array.head + j % case_.pageSize * array.token;
    }

    /// Some blocks, and some rows, are hidden whole. Each dimension but the last may be broadcast.
    void DrawMask()
    {
        const int64_t batches = OneOf(random_, {1, s_.batch}), heads = OneOf(random_, {1, s_.heads}),
                      rows = OneOf(random_, {1, s_.queries, s_.queries});
        const int64_t pitch = RoundUp(s_.keys, 8), salt = Between(random_, 0, 2);
        mask_ = {heads,
                 s_.keys,
                 batches == 1 ? 0 : heads * rows * pitch,
                 heads == 1 ? 0 : rows * pitch,
                 rows == 1 ? 0 : pitch,
                 {}};
        std::vector<uint8_t> bytes, bits(batches * heads * rows * pitch / 8);
        for (int64_t i = 0; i < batches * heads * rows * pitch; ++i) {
            const int64_t row = i / pitch % rows, block = row / 64 + i % pitch / 128 + i / pitch / rows / 2 + salt;
            const bool seen = block % 3 != 0 && row % 11 != 5 && random_() % 4 != 0;
            mask_.values.push_back(
                !seen ? -HUGE_VAL
                      : (case_.mask >= AttentionMask::Added ? static_cast<double>(Between(random_, -8, 8)) / 4 : 0));
            bytes.push_back(seen ? 1 + i % 255 : 0);
            bits[i / 8] |= (seen ? 1 : 0) << i % 8;
        }
        const void* data = Keep(case_.mask == AttentionMask::Bool ? bytes : bits);
        if (case_.mask == AttentionMask::Added) data = Upload<const T>(mask_).data;
        if (case_.mask == AttentionMask::AddedFloat) data = Upload<const float>(mask_).data;
        const int64_t each = case_.mask == AttentionMask::Bits ? 8 : 1;
        args.mask = {case_.mask, {data, mask_.batch / each, mask_.head / each, mask_.token / each}};
    }

    std::vector<double> Query(int64_t b, int64_t head, int64_t i) const
    {
        const double* row = &q_.values[QueryAt(q_, b, case_.depth > 0 ? 0 : head, i)];
        if (case_.depth == 0) return {row, row + s_.dim};
        std::vector<double> query(s_.dim);
        for (int64_t d = 0; d < s_.dim; ++d) {
            const double exact =
                std::inner_product(row, row + case_.depth, &weights_.values[(head * s_.dim + d) * weights_.token], 0.0);
            query[d] = static_cast<float>(static_cast<T>(static_cast<float>(exact)));
        }
        return query;
    }

    std::pair<std::vector<double>, double> Expected(int64_t b, int64_t head, int64_t i, const Change& change) const
    {
        const int64_t kvHead = head / (s_.heads / s_.kvHeads),
                      position = i + (case_.window.fromEnd ? keys_[b] - queries_[b] : 0);
        const std::vector<double> query = Query(b, head, i);
        std::vector<double> values(s_.valueDim);
        double sum = 0;
        for (int64_t j = Max(position - case_.window.before, 0); j < Min(position + case_.window.after + 1, keys_[b]);
             ++j) {
            double value = std::inner_product(query.begin(), query.end(), &k_.values[KeyAt(k_, b, kvHead, j)], 0.0) /
                           std::sqrt(s_.dim);
            if (change) value = change(value, head, position, j);
            if (case_.mask != AttentionMask::None)
                value += mask_.values[b * mask_.batch + head * mask_.head + i * mask_.token + j];
            const double weight = std::exp(value);
            const double* row = &v_.values[KeyAt(v_, b, kvHead, j)];
            sum += weight;
            for (int64_t col = 0; col < s_.valueDim; ++col) values[col] += weight * row[col];
        }
        for (double& value : values) value = sum == 0 ? 0 : value / sum;
        return {values, std::log(sum)};
    }

    const AttentionCase case_;
    const AttentionShape s_;
    Random& random_;
    std::vector<int32_t> queries_, keys_, queryStarts_{0}, keyStarts_{0}, table_;
    Array q_, k_, v_, out_, logSumExp_, mask_, weights_;
    std::vector<std::shared_ptr<void>> memory_;
};

} // namespace kukri::test
