// The arithmetic of resample(), in a form that a GPU can share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#ifdef __CUDACC__
#define MICC_HOST_AND_GPU __host__ __device__
#else
#define MICC_HOST_AND_GPU
#endif

namespace micc {

// The weights of one output row add up to this, so that a weighted sum of bytes fills 16 bits.
constexpr int kWholeWeight = 256;

// Which rows of a source each row of the result covers, and their weights.
struct Blend {
  struct Row {
    int first;
    int count;
    int first_weight;
  };
  std::vector<Row> rows;
  std::vector<uint16_t> weights;
};

// Valid until this thread's next call.
const Blend& blendFor(int source_rows, int rows);

// One resampling, with all that it needs behind plain pointers.
struct Reduction {
  struct Axis {
    const Blend::Row* rows;
    const uint16_t* weights;
    int size;
  };

  const uint8_t* source;
  ptrdiff_t stride;
  int step;  // bytes from one pixel to the next
  Axis across;
  Axis down;
  uint8_t* result;

  // Writes what resample() gives for one pixel, if the result has that pixel.
  MICC_HOST_AND_GPU void writePixel(int x, int y) const {
    if (x >= across.size || y >= down.size) return;
    const Blend::Row columns = across.rows[x];
    const Blend::Row lines = down.rows[y];
    int total = kWholeWeight / 2;
    for (int column = 0; column < columns.count; ++column) {
      const uint8_t* top =
          source + lines.first * stride + static_cast<ptrdiff_t>(columns.first + column) * step;
      int sum = kWholeWeight / 2;
      for (int line = 0; line < lines.count; ++line)
        sum += top[line * stride] * down.weights[lines.first_weight + line];
      total += sum / kWholeWeight * across.weights[columns.first_weight + column];
    }
    result[y * across.size + x] = static_cast<uint8_t>(total / kWholeWeight);
  }
};

}  // namespace micc
