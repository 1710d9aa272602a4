// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   1.69,   7.14,   0.00},  // support
    { 12.89,   0.00,   0.89,   0.00},  // likeness
    {  1.35,   9.69,   1.81,   0.00},  // area
    {  2.37,   0.00,   0.00,   2.07},  // shared_change
    {  0.44,   0.81,   0.34,   0.35},  // shared_blocks
    {  0.00,   1.36,   1.15,   1.65},  // same_instant
    {  0.00,  -3.33,  -4.28,  -1.60},  // other_instant
    {  0.00,  -7.07,  -8.07,   0.00},  // conflicts
    {  0.00,  -2.93,   0.00,   0.00},  // inexact
    {  0.00,  -1.00, -40.39, -30.08},  // never_alike
    {  0.00,  -1.20,  -2.03,  -3.64},  // above_noise
    {  0.00,  -0.95,  -0.17,  -1.18},  // two_sided
    {  0.00,   0.00,   0.00,  -5.28},  // unexplained
    {  0.00,   0.09,   0.97,   1.26},  // overlay
    {  0.00,  -0.74,  -1.03,  -1.70},  // lost_detail
    {  0.00,  -4.49,  -8.39,  -6.47},  // added_detail
    {  0.00,   0.00,   0.00,   3.91},  // length
    {  0.00,   0.00,   0.31,   0.00},  // whole
    {  1.58,   3.09,   1.21,   0.82},  // one_frame
    {  0.00,  -6.34,  -7.29,  -1.70},  // reversed
    {  0.00,  -0.13,  -0.83,   0.00},  // moved
    {  0.00,   0.00,  -2.33,  -0.13},  // skewed
    { -1.73,  -4.46,  -3.75,  -3.57},  // other_view
    {  0.00,  -1.43,  -2.47,   0.00},  // stabilised
    { -9.56,  -8.55,  -8.11,  -5.83},  // the start
};
// clang-format on

}  // namespace micc
