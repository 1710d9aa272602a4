// Finding a quiet sound under a loud one, in what is left when one waveform is taken from the other.
#pragma once

#include <complex>
#include <optional>
#include <vector>

namespace micc {

// Of 32 ms, in bins of 31 Hz whose squares add up to the mean power. There must be bins up to 4.1 kHz.
using WaveSpectrum = std::vector<std::complex<float>>;

// The first of a few seconds' aligned, half overlapping spectra at which `own` has more beside `kept` than a
// coder's noise. If the waveforms are so unlike that a voice could hide in the residue, that is the very
// first.
std::optional<size_t> firstAddedSound(const std::vector<WaveSpectrum>& own, std::vector<WaveSpectrum> kept);

}  // namespace micc
