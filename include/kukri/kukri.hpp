// The whole template library.
#pragma once

#include "kukri/arch/device_array.hpp"
#include "kukri/attention/attention.hpp"
#include "kukri/conv/conv_kernel.hpp"
#include "kukri/conv/convolution.hpp"
#include "kukri/elementwise/elementwise.hpp"
#include "kukri/elementwise/relayout.hpp"
#include "kukri/elementwise/vector_loop.hpp"
#include "kukri/gemm/gemm.hpp"
#include "kukri/gemm/quantize.hpp"
#include "kukri/rowwise/rowwise.hpp"
