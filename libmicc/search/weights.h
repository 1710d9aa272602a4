// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   0.15,   7.78,   0.00},  // support
    { 12.94,   0.00,   0.68,   0.00},  // likeness
    {  2.09,   6.50,   3.20,   0.00},  // area
    {  2.24,   0.00,   0.00,   2.30},  // shared_change
    {  0.31,   0.52,   0.22,   0.33},  // shared_blocks
    {  0.00,   1.37,   1.44,   1.66},  // same_instant
    {  0.00,  -3.88,  -3.38,  -1.38},  // other_instant
    {  0.00,  -7.48,  -7.66,   0.00},  // conflicts
    {  0.00,  -2.38,   0.00,   0.00},  // inexact
    {  0.00,  -8.02, -30.84, -32.45},  // never_alike
    {  0.00,  -2.85,  -1.71,  -3.86},  // above_noise
    {  0.00,  -0.76,   0.00,  -1.02},  // two_sided
    {  0.00,   0.00,   0.00,  -5.64},  // unexplained
    {  0.00,   0.27,   0.88,   1.27},  // overlay
    {  0.00,  -1.00,  -1.15,  -1.83},  // lost_detail
    {  0.00,   0.00,  -8.82,  -7.01},  // added_detail
    {  0.00,   0.00,   0.00,   3.93},  // length
    {  0.00,   0.00,   0.41,   0.00},  // whole
    {  0.00,   0.83,   1.30,   0.50},  // one_frame
    {  0.00,   0.00,   0.00,   0.00},  // instant
    {  0.00,  -5.50,  -7.44,  -1.60},  // reversed
    {  0.00,  -0.26,  -0.73,   0.00},  // moved
    {  0.00,   0.00,  -2.64,  -0.14},  // skewed
    { -1.59,  -2.87,  -3.88,  -3.73},  // other_view
    { -0.13,  -0.20,  -2.91,   0.00},  // stabilised
    { -9.75,  -3.58, -10.54,  -5.93},  // the start
};
// clang-format on

}  // namespace micc
