// NumPy's .npy files: format versions 1 to 3, either byte order, C or Fortran order.
#pragma once

#include "files.hpp"
#include "kukri/ops/tensor.hpp"

namespace kukri::cli {

/// Reads the header at once, and the data when asked.
class NpyReader {
public:
    explicit NpyReader(const std::string& path);

    const ops::TensorDesc& Desc() const { return desc_; }
    ops::HostTensor Read();

private:
    std::string ReadHeader();
    [[noreturn]] void Truncated(int64_t present) const;

    InputFile file_;
    ops::TensorDesc desc_;
    bool bigEndian_ = false;
};

/// The tensor must be dense.
void WriteNpy(OutputFile& file, const ops::TensorRef& tensor);

} // namespace kukri::cli
