micc-keyframes(1)

# NAME

micc-keyframes - decode videos and still images into keyframes

# SYNOPSIS

*micc-keyframes* [_OPTION_...] _PATH_...

# DESCRIPTION

Writes one keyframes file for the videos, still images and folders named. It
holds about one grey picture for each second of video, turned and stretched as
a player shows it, with its time from the start of playback. Every video gives
its first frame; a still image gives just that.

Keyframes lie between half an interval and one and a half intervals apart,
wherever they cost the least decoding. The output is the same for any *-j*.

Folders are searched for every video format, and other files in them are passed
over. A file with several names is read once. A tar or zip archive is read like a
folder. A _PATH_ may also be a FIFO, or *-* for stdin, but not an address or a
playlist.

# OPTIONS

*--interval* _SECONDS_
	The time between keyframes, from 0.001 to 3600. The default is 1.

*--area* _PIXELS_
	Reduce larger pictures to about this many pixels. The default is 90000,
	which is 400 by 225; 0 keeps their size.

*--images*
	Take still images from folders too, as *--media video,image* does.

*--exclude* _GLOB_
	Within folders, pass over files and folders whose name or path matches. May
	be repeated.

*--media* _LIST_, *--archives*, *--name* _TEXT_, *--files-from* _FILE_, *-0*, *-o* _FILE_, *-j* _N_, *--memory* _N_, *--timeout* _N_, *--decoder* _NAME_
	See *micc*(7).

# LIMITS

A video frame may have 67 million pixels and a still image 250 million. A video
may last 240 hours.

# EXIT STATUS

0 if every input was read; 1, with no output, if none could be; 2 for wrong
usage; 3 if some could not be read, or only in part. A damaged or half-copied
video gives the keyframes that it holds. One that crashes or hangs the decoder
may give some of those before the fault.

# EXAMPLE

```
micc-keyframes a.mp4 videos/ | micc-sift > x.features
```

# SEE ALSO

*micc*(7), *micc-sift*(1), *micc-dump*(1), *micc-index*(1)
