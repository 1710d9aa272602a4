// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.07,   0.51,   7.41,   0.00},  // support
    { 13.08,   0.00,   0.70,   0.00},  // likeness
    {  2.02,   5.43,   3.36,   0.00},  // area
    {  2.22,   0.00,   0.00,   2.24},  // shared_change
    {  0.33,   0.58,   0.25,   0.32},  // shared_blocks
    {  0.00,   1.28,   1.46,   1.64},  // same_instant
    {  0.00,  -4.22,  -3.66,  -1.43},  // other_instant
    {  0.00,  -7.36,  -7.91,   0.00},  // conflicts
    {  0.00,  -2.45,   0.00,   0.00},  // inexact
    {  0.00,  -7.50, -29.09, -32.32},  // never_alike
    {  0.00,  -2.63,  -1.77,  -3.81},  // above_noise
    {  0.00,  -0.70,  -0.07,  -1.02},  // two_sided
    {  0.00,   0.00,   0.00,  -5.57},  // unexplained
    {  0.00,   0.29,   0.82,   1.28},  // overlay
    {  0.00,  -0.95,  -1.02,  -1.80},  // lost_detail
    {  0.00,  -0.83,  -8.80,  -7.19},  // added_detail
    {  0.00,   0.00,   0.00,   3.99},  // length
    {  0.00,   0.00,   0.33,   0.00},  // whole
    {  0.00,   1.07,   1.12,   0.55},  // one_frame
    {  0.00,  -5.51,  -7.32,  -1.66},  // reversed
    {  0.00,  -0.32,  -0.90,   0.00},  // moved
    {  0.00,   0.00,  -2.37,  -0.18},  // skewed
    { -1.51,  -2.51,  -3.52,  -3.69},  // other_view
    {  0.00,  -0.29,  -3.21,   0.00},  // stabilised
    { -9.90,  -2.98, -10.38,  -5.93},  // the start
};
// clang-format on

}  // namespace micc
