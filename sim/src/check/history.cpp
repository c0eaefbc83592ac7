#include "check/history.hpp"

namespace kukri::sim {

size_t History::Split(Page& page, uint32_t offset)
{
    const auto holder = Locate(page, offset);
    const size_t index = holder - page.begin();
    if (offset == (index == 0 ? 0 : page[index - 1].end)) return index;
    page.insert(holder, {offset, holder->cell});
    return index + 1;
}

void History::Merge(Page& page, size_t first, size_t last)
{
    size_t kept = first;
    for (size_t i = first + 1; i < last; ++i) {
        if (page[i].cell == page[kept].cell) {
            page[kept].end = page[i].end;
        } else if (++kept != i) {
            page[kept] = page[i];
        }
    }
    page.erase(page.begin() + kept + 1, page.begin() + last);
}

/// Takes whole chunks: the guards between allocations are larger.
void History::Forget(uint64_t begin, uint64_t end)
{
    constexpr uint64_t kChunkBytes = kPageBytes * kChunkPages;
    recent_ = nullptr;
    for (uint64_t index = begin / kChunkBytes; index * kChunkBytes < end; ++index) chunks_.erase(index);
}

} // namespace kukri::sim
