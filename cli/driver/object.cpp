#include "driver/object.hpp"

#include <elf.h>

#include <cstring>
#include <map>
#include <set>
#include <stdexcept>
#include <string_view>

#include "kukri/sim/compiled_kernel.hpp"

namespace kukri::driver {
namespace {

using sim::DeviceEntry;

class Elf {
public:
    explicit Elf(const std::string& bytes) : bytes_(bytes)
    {
        const auto header = Read<Elf64_Ehdr>(0);
        if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
            throw std::runtime_error("the compiler did not write an ELF object");
        // With many sections, the counts move into the first one's header.
        const auto first = Read<Elf64_Shdr>(header.e_shoff);
        for (uint64_t i = 0; i < (header.e_shnum != 0 ? header.e_shnum : first.sh_size); ++i)
            sections.push_back(Read<Elf64_Shdr>(header.e_shoff + i * sizeof first));
        sectionNames_ = sections.at(header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx).sh_offset;
        for (const Elf64_Shdr& section : sections) {
            if (section.sh_type == SHT_SYMTAB_SHNDX) largeIndices_ = Table<uint32_t>(section);
            if (section.sh_type != SHT_SYMTAB) continue;
            symbols = Table<Elf64_Sym>(section);
            symbolNames_ = sections.at(section.sh_link).sh_offset;
        }
    }

    template <class T>
    std::vector<T> Table(const Elf64_Shdr& section) const
    {
        std::vector<T> entries;
        for (uint64_t at = 0; at < section.sh_size; at += sizeof(T)) entries.push_back(Read<T>(section.sh_offset + at));
        return entries;
    }

    std::string_view NameOf(const Elf64_Shdr& section) const { return &bytes_.at(sectionNames_ + section.sh_name); }
    std::string_view NameOf(const Elf64_Sym& symbol) const { return &bytes_.at(symbolNames_ + symbol.st_name); }
    uint32_t SectionOf(uint32_t symbol) const
    {
        return symbols.at(symbol).st_shndx == SHN_XINDEX ? largeIndices_.at(symbol) : symbols[symbol].st_shndx;
    }

    std::vector<Elf64_Shdr> sections;
    std::vector<Elf64_Sym> symbols;

private:
    template <class T>
    T Read(uint64_t offset) const
    {
        if (offset + sizeof(T) > bytes_.size()) throw std::runtime_error("the compiler's object file is cut short");
        T value;
        std::memcpy(&value, &bytes_[offset], sizeof value);
        return value;
    }

    const std::string& bytes_;
    uint64_t sectionNames_ = 0, symbolNames_ = 0;
    std::vector<uint32_t> largeIndices_;
};

/// The emulator keeps the calls that need one kind of core in a namespace for it.
uint32_t WorkOf(std::string_view call)
{
    constexpr std::pair<std::string_view, uint32_t> kPrefixes[] = {
        {"_ZN5kukri3sim4cube", DeviceEntry::kCubeWork},
        {"_ZN5kukri3sim3vec", DeviceEntry::kVectorWork},
        {"_ZN5kukri3sim16CrossCoreSetFlag", DeviceEntry::kCrossCoreWork},
        {"_ZN5kukri3sim17CrossCoreWaitFlag", DeviceEntry::kCrossCoreWork},
        {"_ZN5kukri3sim7SyncAll", DeviceEntry::kCrossCoreWork},
    };
    for (const auto& [prefix, work] : kPrefixes) {
        if (call.substr(0, prefix.size()) == prefix) return work;
    }
    return 0;
}

using Relocations = std::map<uint32_t, std::vector<Elf64_Rela>>; // by the section that they apply to

uint32_t WorkFrom(const Elf& elf, Relocations& relocations, uint32_t root)
{
    uint32_t work = 0;
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> symbols{root}; !symbols.empty();) {
        const uint32_t symbol = symbols.back();
        symbols.pop_back();
        const uint32_t section = elf.SectionOf(symbol);
        if (section == SHN_UNDEF) work |= WorkOf(elf.NameOf(elf.symbols[symbol]));
        if (!seen.insert(section).second) continue;
        for (const Elf64_Rela& relocation : relocations[section]) symbols.push_back(ELF64_R_SYM(relocation.r_info));
    }
    return work;
}

} // namespace

void MarkReachableWork(std::string& object)
{
    const Elf elf(object);
    Relocations relocations;
    for (const Elf64_Shdr& section : elf.sections) {
        if (section.sh_type == SHT_RELA) relocations[section.sh_info] = elf.Table<Elf64_Rela>(section);
    }
    for (uint32_t i = 0; i < elf.sections.size(); ++i) {
        if (elf.NameOf(elf.sections[i]) != "kukri_kernels") continue;
        for (const Elf64_Rela& relocation : relocations[i]) {
            if (relocation.r_offset % sizeof(DeviceEntry) != offsetof(DeviceEntry, function)) continue;
            const uint32_t work = WorkFrom(elf, relocations, ELF64_R_SYM(relocation.r_info));
            std::memcpy(&object.at(elf.sections[i].sh_offset + relocation.r_offset + offsetof(DeviceEntry, work)),
                        &work, sizeof work);
        }
    }
}

std::vector<std::string> LinkedDeviceFunctions(const std::string& object)
{
    const Elf elf(object);
    std::vector<std::string> names;
    for (const Elf64_Sym& symbol : elf.symbols) {
        if (ELF64_ST_VISIBILITY(symbol.st_other) == STV_PROTECTED) names.emplace_back(elf.NameOf(symbol));
    }
    return names;
}

} // namespace kukri::driver
