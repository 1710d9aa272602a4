// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   0.00,   6.42,   0.00,   0.54},  // support
    { 14.05,   0.00,   0.00,   0.00,   0.00},  // likeness
    {  3.21,  20.25,   0.00,   0.00,   2.25},  // area
    {  2.10,   0.00,   0.00,   1.32,   0.18},  // shared_change
    {  0.00,   0.00,   0.69,   0.26,   0.12},  // shared_blocks
    {  0.00,   1.38,   0.97,   1.51,   0.39},  // same_instant
    {  0.00,  -5.95,  -1.74,  -1.16,  -1.85},  // other_instant
    {  0.00,  -5.55,  -4.60,   0.00,  -5.43},  // conflicts
    {  0.00,  -0.87,   0.00,   0.00,   0.00},  // inexact
    {  0.00,  -0.56, -27.74, -38.02, -26.21},  // never_alike
    {  0.00,  -4.05,  -1.13,  -4.26,  -2.95},  // above_noise
    {  0.00,  -0.79,   0.00,  -3.03,   0.00},  // two_sided
    {  0.00,   0.00,   0.00,  -3.67,  -1.93},  // unexplained
    {  0.00,   0.55,   0.42,   0.15,   0.00},  // overlay
    {  2.59,   4.20,   0.00,   1.73,   0.00},  // blend
    {  1.69,   0.00,   0.23,   1.46,   0.00},  // carried_change
    {  0.00,  -0.96,  -0.96,   0.00,  -1.23},  // rough
    {  0.00,   0.00,  -0.17,  -1.37,  -1.39},  // lasting_misfit
    {  0.00,  -1.15,  -0.12,   0.00,   0.00},  // moving_misfit
    {  0.00,  -0.63,  -1.16,  -1.19,  -2.78},  // change_misfit
    {  0.00,  -0.64,  -0.79,  -0.79,  -1.49},  // lost_detail
    {  0.00,   0.00,  -8.35,  -0.85,  -1.55},  // added_detail
    {  0.00,   0.00,   0.00,   3.60,  10.44},  // length
    {  0.00,   0.00,   0.00,   0.00,   0.12},  // whole
    {  1.77,   1.95,   3.19,   0.91,   0.97},  // one_frame
    {  0.00,  -4.99,  -7.23,  -0.53,  -2.29},  // reversed
    {  0.00,   0.00,   0.00,  -0.81,  -2.59},  // retimed
    {  0.00,   0.00,  -0.45,   0.00,   0.00},  // moved
    {  0.00,   0.00,  -2.71,   0.00,  -1.52},  // skewed
    { -0.24,  -2.15,  -6.40,  -1.60,   0.00},  // other_view
    { -0.84,   0.00,  -4.37,   0.00,   0.00},  // stabilised
    {-12.62, -18.15,  -4.69,  -4.79, -11.95},  // the start
};
// clang-format on

}  // namespace micc
