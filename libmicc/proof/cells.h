// Measures of a picture, taken over squares of 4x4 pixels.
#pragma once

#include <vector>

#include "libmicc/video/image.h"

namespace micc {

constexpr int kCellSide = 4;

// One number for each cell, row by row.
struct CellMap {
  Size size;
  std::vector<float> values = {};
};

struct CellDifferences {
  CellMap distance;  // the mean of |first - second|, in levels
  CellMap shift;     // the mean of first - second
};

// The planes have one size, of more than a cell each way. The last cells reach back to be whole.
CellDifferences cellDifferences(Plane first, Plane second);

// How much each pixel differs from its neighbours to the right and below.
CellMap cellDetail(Plane plane);

// The means of all windows of `shape` cells, or of as many as there is room for.
CellMap windowMeans(const CellMap& cells, Size shape);

// An empty `sum` counts as zeros.
void addCells(CellMap& sum, const CellMap& cells, float weight = 1);

float meanOf(const CellMap& cells);
float largestDeviation(const CellMap& cells, float centre = 0);

// The mean of |value - centre| where there is something to code. Flat parts come through any coder unharmed,
// so they say nothing about its noise. Weights count up to `most_weight`, so that one sharp logo does not
// decide.
float weightedDeviation(const CellMap& cells, float centre, const CellMap& weights, float most_weight);

}  // namespace micc
