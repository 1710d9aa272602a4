// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   3.17,   7.50,   0.00,   0.00},  // support
    { 14.08,   0.00,   0.00,   0.00,   0.00},  // likeness
    {  0.00,  11.28,   1.22,   0.00,   0.00},  // area
    {  2.83,   0.01,   0.00,   2.70,   0.03},  // shared_change
    {  0.46,   0.74,   0.80,   0.59,   0.14},  // shared_blocks
    {  0.00,   0.72,   0.94,   1.92,   1.27},  // same_instant
    {  0.00,  -1.81,  -0.78,  -0.91,  -2.68},  // other_instant
    {  0.00,  -7.24,  -5.65,   0.00,  -3.52},  // conflicts
    {  0.00,  -1.81,   0.00,   0.00,  -0.92},  // inexact
    {  0.00,  -2.02, -29.90, -33.52,  -7.98},  // never_alike
    {  0.00,  -2.60,  -0.78,  -4.94,  -0.75},  // above_noise
    {  0.00,  -0.81,   0.00,  -1.81,  -1.39},  // two_sided
    {  0.00,   0.00,  -0.77,  -3.22,  -2.61},  // unexplained
    {  0.00,   0.03,   0.77,   0.94,   0.00},  // overlay
    {  0.00,  -1.42,  -0.33,   0.00,  -0.87},  // rough
    {  0.00,   0.00,   0.00,  -1.84,  -0.12},  // lasting_misfit
    {  0.00,  -0.94,  -0.75,   0.00,   0.00},  // moving_misfit
    {  0.00,  -1.19,  -1.33,  -1.44,  -0.71},  // change_misfit
    {  0.00,  -0.20,  -1.42,  -1.96,  -0.59},  // lost_detail
    {  0.00, -10.41,  -7.62,  -5.45,   0.00},  // added_detail
    {  0.00,   0.00,   0.00,   2.75,   7.71},  // length
    {  0.00,   0.13,   0.00,   0.00,   0.00},  // whole
    {  1.76,   4.64,   0.00,   0.42,   0.00},  // one_frame
    {  0.00,  -6.18,  -6.96,  -0.58,  -3.78},  // reversed
    {  0.00,   0.00,   0.00,  -0.81,  -0.29},  // retimed
    {  0.00,  -0.16,  -0.40,  -0.09,   0.00},  // moved
    {  0.00,   0.00,  -2.52,  -0.20,   0.00},  // skewed
    { -1.26,  -1.92,  -4.93,  -1.73,  -3.60},  // other_view
    {  0.00,  -1.14,  -2.86,   0.00,   0.00},  // stabilised
    { -9.20, -10.91,  -7.41,  -3.52,  -8.34},  // the start
};
// clang-format on

}  // namespace micc
