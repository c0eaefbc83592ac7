// Runs each test under the checker, with no help from the compiler's automatic synchronisation. A test that expects
// findings opens a CheckScope of its own.
#include <gtest/gtest.h>

#include "kukri/sim/check.hpp"

namespace {

class EachTestIsChecked : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& /*test*/) override { scope_.emplace(kukri::sim::CheckOptions{false}); }

    void OnTestEnd(const testing::TestInfo& /*test*/) override
    {
        for (const kukri::sim::Finding& finding : scope_->Findings()) ADD_FAILURE() << Format(finding);
        scope_.reset();
    }

    std::optional<kukri::sim::CheckScope> scope_;
};

} // namespace

int main(int argc, char** argv)
{
    testing::InitGoogleTest(&argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new EachTestIsChecked);
    return RUN_ALL_TESTS();
}
