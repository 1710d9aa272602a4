micc-sound(1)

# NAME

micc-sound - turn the sound of videos and sound files into fingerprints

# SYNOPSIS

*micc-sound* [_OPTION_...] _PATH_...

# DESCRIPTION

Writes one fingerprints file for the videos, sound files and folders named. A
fingerprint holds about 47 peaks of the spectrogram for each second of each sound
track, and takes 350 kB an hour. Silence, hum and steady noise have no peaks.
Pictures are not decoded. The output is the same for any *-j*.

*micc-ifi*(1) makes an index of fingerprints, alone or together with the features
of the same files. *micc-dump*(1) shows them.

Any sample rate from 1 kHz up and any layout of channels will do. Channels in
opposite phase do not cancel.

# OPTIONS

*--media* _LIST_
	What to take from folders, as in *micc*(7). Default: *video,sound*.

*--exclude* _GLOB_
	Within folders, pass over files and folders whose name or path matches. May
	be repeated.

*--archives*, *--name* _TEXT_, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_, *--memory* _N_, *--timeout* _N_
	See *micc*(7).

# LIMITS

A file may last 240 hours, and have 256 sound tracks with 960 hours in all. What
lies beyond that is left out, with a message.

# EXIT STATUS

0 if every input was read; 1, with no output, if none could be; 2 for wrong
usage; 3 if some could not be read, or only in part.

# EXAMPLE

```
micc-sound music/ | micc-ifi > music.ifi
micc-query --index music.ifi recording.m4a

micc-keyframes videos/ | micc-sift > x.features
micc-sound videos/ | micc-ifi x.features - > x.ifi
```

# SEE ALSO

*micc*(7), *micc-ifi*(1), *micc-dump*(1), *micc-index*(1), *micc-query*(1)
