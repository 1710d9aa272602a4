// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// clang-format off
constexpr double kWeights[kSignCount + 1][1 + kWays] = {
    {  0.00,   0.00,   7.23,   0.00,   0.00},  // support
    { 14.31,   0.00,   0.00,   0.00,   0.00},  // likeness
    {  2.98,  15.26,   0.00,   0.00,   0.00},  // area
    {  2.20,   0.00,   0.00,   2.81,   0.00},  // shared_change
    {  0.00,   0.30,   0.55,   0.00,   0.00},  // shared_blocks
    {  0.00,   1.69,   0.56,   0.00,   2.23},  // same_instant
    {  0.00,   0.00,  -2.97,  -1.96,   0.00},  // other_instant
    {  0.00,  -0.98,  -6.67,   0.00,  -5.89},  // conflicts
    {  0.00,  -0.20,   0.00,   0.00,   0.00},  // inexact
    {  0.00,   0.00, -32.90, -21.66, -25.23},  // never_alike
    {  0.00,  -1.56,  -1.49,  -1.99,  -3.70},  // above_noise
    {  0.00,  -0.16,   0.00,  -1.57,  -0.58},  // two_sided
    {  0.00,   0.00,   0.00,  -6.37,  -0.91},  // unexplained
    {  0.00,   0.00,   0.70,   0.04,   0.00},  // overlay
    {  2.73,   0.94,   0.00,   1.09,   2.40},  // blend
    {  1.46,   0.26,   0.00,   0.70,   0.28},  // carried_change
    {  0.00,  -0.91,  -0.73,   0.00,  -0.77},  // rough
    {  0.00,   0.00,  -0.08,  -1.39,  -0.69},  // lasting_misfit
    {  0.00,  -0.13,  -0.25,  -0.90,  -0.15},  // moving_misfit
    {  0.00,  -0.66,  -1.16,  -0.24,  -2.73},  // change_misfit
    {  0.00,  -0.88,  -0.86,  -1.47,  -0.65},  // lost_detail
    {  0.00, -11.54,  -6.46,  -2.38,  -0.67},  // added_detail
    {  0.00,   0.00,   0.00,   1.34,   9.20},  // length
    {  0.00,   0.76,   0.72,   0.00,   0.00},  // whole
    {  1.88,   4.19,   1.91,   2.82,   1.18},  // one_frame
    {  0.00,  -4.60,  -6.06,  -7.64,  -2.60},  // reversed
    {  0.00,   0.00,   0.00,  -3.55,  -2.36},  // retimed
    {  0.00,  -0.49,  -0.15,   0.00,   0.00},  // moved
    {  0.00,   0.00,  -1.61,   0.00,  -1.08},  // skewed
    { -1.93,  -1.20,  -3.20,  -3.14,  -2.70},  // other_view
    { -1.45,   0.00,  -2.20,   0.00,  -0.54},  // stabilised
    {  0.00,  -3.12,  -0.42,  -5.14,   0.00},  // erased
    {-12.34, -18.35,  -5.78,  -1.43, -12.86},  // the start
};
// clang-format on

}  // namespace micc
