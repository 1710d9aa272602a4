// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   0.00,   6.41,   0.00,   0.54},  // support
    { 14.05,   0.00,   0.00,   0.00,   0.00},  // likeness
    {  3.21,  20.24,   0.00,   0.00,   2.24},  // area
    {  2.10,   0.00,   0.00,   1.31,   0.18},  // shared_change
    {  0.00,   0.00,   0.69,   0.26,   0.12},  // shared_blocks
    {  0.00,   1.38,   0.97,   1.51,   0.39},  // same_instant
    {  0.00,  -5.95,  -1.74,  -1.15,  -1.86},  // other_instant
    {  0.00,  -5.55,  -4.59,   0.00,  -5.44},  // conflicts
    {  0.00,  -0.88,   0.00,   0.00,   0.00},  // inexact
    {  0.00,  -0.53, -27.73, -37.93, -26.20},  // never_alike
    {  0.00,  -4.04,  -1.13,  -4.27,  -2.95},  // above_noise
    {  0.00,  -0.80,   0.00,  -3.02,   0.00},  // two_sided
    {  0.00,   0.00,   0.00,  -3.70,  -1.92},  // unexplained
    {  0.00,   0.56,   0.42,   0.16,   0.00},  // overlay
    {  2.59,   4.21,   0.00,   1.74,   0.00},  // blend
    {  1.69,   0.00,   0.23,   1.47,   0.00},  // carried_change
    {  0.00,  -0.96,  -0.96,   0.00,  -1.23},  // rough
    {  0.00,   0.00,  -0.17,  -1.37,  -1.39},  // lasting_misfit
    {  0.00,  -1.16,  -0.12,   0.00,   0.00},  // moving_misfit
    {  0.00,  -0.62,  -1.16,  -1.19,  -2.78},  // change_misfit
    {  0.00,  -0.64,  -0.79,  -0.80,  -1.49},  // lost_detail
    {  0.00,   0.00,  -8.37,  -0.91,  -1.55},  // added_detail
    {  0.00,   0.00,   0.00,   3.60,  10.44},  // length
    {  0.00,   0.00,   0.00,   0.00,   0.12},  // whole
    {  1.77,   1.95,   3.19,   0.91,   0.98},  // one_frame
    {  0.00,  -4.99,  -7.23,  -0.53,  -2.29},  // reversed
    {  0.00,   0.00,   0.00,  -0.82,  -2.59},  // retimed
    {  0.00,   0.00,  -0.45,   0.00,   0.00},  // moved
    {  0.00,   0.00,  -2.70,   0.00,  -1.52},  // skewed
    { -0.24,  -2.16,  -6.41,  -1.60,   0.00},  // other_view
    { -0.84,   0.00,  -4.37,   0.00,   0.00},  // stabilised
    {-12.62, -18.63,  -5.19,  -5.29, -12.44},  // the start
};
// clang-format on

}  // namespace micc
