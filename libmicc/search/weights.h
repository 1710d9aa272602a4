// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   0.00,   7.06,   0.00,   0.00},  // support
    { 14.49,   0.00,   0.00,   0.00,   0.00},  // likeness
    {  3.32,  23.97,   0.00,   0.00,   3.74},  // area
    {  2.23,   0.00,   0.00,   0.21,   0.80},  // shared_change
    {  0.13,   0.87,   0.70,   0.76,   0.03},  // shared_blocks
    {  0.00,   1.57,   0.37,   0.77,   1.82},  // same_instant
    {  0.00,  -0.71,  -2.71,  -1.58,   0.00},  // other_instant
    {  0.00,   0.00,  -6.22,   0.00,  -5.10},  // conflicts
    {  0.00,  -0.11,   0.00,   0.00,   0.00},  // inexact
    {  0.00,   0.00, -30.77, -24.92, -31.88},  // never_alike
    {  0.00,  -2.35,  -1.45,  -1.50,  -3.71},  // above_noise
    {  0.00,  -0.53,   0.00,  -2.15,  -0.17},  // two_sided
    {  0.00,   0.00,   0.00,  -3.55,  -0.40},  // unexplained
    {  0.00,   0.00,   0.44,   0.06,   0.00},  // overlay
    {  3.12,   1.01,   0.22,   3.23,   1.11},  // blend
    {  1.33,   0.02,   0.00,   0.73,   0.27},  // carried_change
    {  0.00,  -0.99,  -0.88,   0.00,  -0.52},  // rough
    {  0.00,   0.00,  -0.18,  -1.17,  -0.89},  // lasting_misfit
    {  0.00,  -0.71,  -0.19,   0.00,  -1.09},  // moving_misfit
    {  0.00,  -0.69,  -1.39,  -2.27,  -2.07},  // change_misfit
    {  0.00,  -0.71,  -0.63,  -1.46,  -0.66},  // lost_detail
    {  0.00,  -9.64,  -4.65,  -3.99,  -1.10},  // added_detail
    {  0.00,   0.00,   0.00,   3.36,  11.07},  // length
    {  0.00,   0.00,   0.70,   0.00,   0.15},  // whole
    {  2.09,   5.14,   1.71,   2.93,   1.74},  // one_frame
    {  0.00,  -5.39,  -6.26,  -6.72,  -1.30},  // reversed
    {  0.00,   0.00,   0.00,  -1.43,  -3.14},  // retimed
    {  0.00,  -0.48,   0.00,   0.00,  -0.77},  // moved
    {  0.00,   0.00,  -1.97,   0.00,  -0.50},  // skewed
    { -1.77,  -1.96,  -4.07,  -2.43,  -1.56},  // other_view
    { -1.43,   0.00,  -3.22,  -0.96,  -0.29},  // stabilised
    {  0.00,  -1.98,  -1.64,  -4.86,   0.00},  // erased
    {-13.10, -25.91,  -5.24,  -4.13, -22.49},  // the start
};
// clang-format on

}  // namespace micc
