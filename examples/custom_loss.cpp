// The Huber loss of each row: a formula for one element, and a row-wise operation that averages it.
#include "support.hpp"

using namespace kukri;
using namespace example;

struct Huber {
    float delta;

    template <class X>
    KUKRI_DEVICE auto operator()(const X& error) const
    {
        return Select(Abs(error) < delta, Square(error) * 0.5F, (Abs(error) - delta / 2) * delta);
    }
};

struct HuberLoss {
    Huber huber;

    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& loss, const In& guess, const In& truth) const
    {
        rows.Store(loss, rows.Sum(Apply(huber, guess - truth)) / rows.Length());
    }
};

void Run()
{
    constexpr int64_t m = 10, n = 60000; // a row is longer than UB
    const std::vector<float> hostGuess = Random<float>(m * n, 1), hostTruth = Random<float>(m * n, 2);
    const Array<float> guess(hostGuess), truth(hostTruth), loss(m);

    Rowwise<Target>{}(HuberLoss{{0.5F}}, Output(loss.Data(), {m, 1}), Input(guess.Data(), {m, n}),
                      Input(truth.Data(), {m, n}))
        .ThrowIfFailed();

    Compare("Huber loss", loss, [&](int64_t row) {
        double sum = 0;
        for (int64_t i = row * n; i < (row + 1) * n; ++i) {
            const double error = std::abs(hostGuess[i] - hostTruth[i]);
            sum += error < 0.5 ? error * error / 2 : (error - 0.25) / 2;
        }
        return sum / n;
    });
}

int main() { return Main(Run); }
