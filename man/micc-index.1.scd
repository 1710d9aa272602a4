micc-index(1)

# NAME

micc-index - create a library of videos, or bring it up to date

# SYNOPSIS

*micc-index* [*-l* _FOLDER_] [_OPTION_]... _PATH_...

# DESCRIPTION

Indexes each _PATH_, a file or a folder, so that *micc-query*(1) can find it.
Folders are searched for videos of every format, or for what *--media* says. A
folder that yields nothing gets a message that says why.

A _PATH_ such as *node1:/srv/videos* is on that node of the list (see *--nodes*),
which walks and indexes it. Its files have such names in the library.

Each sound track is fingerprinted in the same pass as the pictures. A sound file
is indexed if you name it, or if *--media* has *sound*. A video whose sound is
damaged has its pictures indexed, and gets a message.

A library of release 0.1 has no sound. The next run adds it for all the library's
files that are present, whatever the _PATH_, without decoding their pictures. That
is done on this machine even with *--nodes*.

A file that is unchanged, renamed, moved, or byte for byte the same as another
is not decoded again. A changed file is replaced. Links to one file are one
file. A missing file stays in the library until *micc-library*(1) forgets it.

A tar or zip archive is read like a folder, and is not opened again until it
changes. A _PATH_ may also be a FIFO, or *-* for stdin. The library then has the
video under the _TEXT_ of *--name*, or else under a name with a hash of its bytes,
and lists it as offline.

Work is committed about twice a minute, so the run may be killed at any time
and started again. Queries can run meanwhile. A decoder that crashes or hangs
fails its own file and no other. Videos are only ever read.

# OPTIONS

*-l* _FOLDER_, *--media* _LIST_, *--files-from* _FILE_, *-0*, *-j* _N_, *--device* _NAME_, *-v*
	See *micc*(7). A new library needs a folder that is empty or does not exist.

*--archives*, *--name* _TEXT_, *--decoder* _NAME_
	See *micc*(7).

*--quick*
	Look at only one frame in about 20 seconds of each new video, and read little
	else of the file. Sound is left out. The next run without *--quick* indexes
	in full all such videos that are present, whatever the _PATH_. Until then
	*micc-query*(1) finds mostly long copies of them, with rough times. On a
	terminal, a run that will take over ten minutes suggests this option.

*--exclude* _PATTERN_
	Pass over the files and folders whose name or path matches this shell
	pattern. May be repeated. Files that are in the library already stay there.

*--memory* _N_, *--timeout* _N_
	See *micc*(7). A file that needs more memory by itself is tried again at the
	next run.

*--no-wait*
	Fail if another process is changing the library, instead of waiting for it.

*--nodes* _FILE_
	Decode and describe the videos on the machines that _FILE_ lists. The library
	stays here unless it is scattered. *--memory* then holds for each task, of up
	to four cores.

*--scatter*
	Keep the library's segments on *--replicas* nodes each, from now on, as
	*micc-library scatter* does. They are written and merged there.

*--storage*, *--replicas*, *--node-timeout*, *--task-timeout*, *--summary*
	As in *micc-map*(1).

These are recorded when the library is created. Later they need not be
repeated, and another value is refused.

*--vocabulary* _FILE_
	A vocabulary from *micc-he-reduce*(1), in place of the built-in one. The
	library keeps a copy.

*--no-sound*
	Leave the sound out. The library then takes no sound files either.

*--interval* _N_
	Seconds between keyframes, 1 by default.

*--detector*, *--descriptor*, *--max-features*
	As in *micc-sift*(1). The first two must be those of the vocabulary.

# EXIT STATUS

*0*
	Done. A video with no usable picture gets a message. A broken file that was
	reported before, and is met again in a folder, gets none; name it to have it
	tried again.

*1*
	Failed. Earlier commits are kept.

*2*
	Wrong usage.

*3*
	Done, but some inputs could not be read, or only in part. Each has a message.

# EXAMPLES

```
micc-index -l lib ~/Videos --exclude '*.tmp.mp4'
micc-index -l lib --archives shards/
curl -sS https://example.org/1234.mp4 | micc-index -l lib --name film-1234 -
micc-query -l lib clip.mp4
```

# SEE ALSO

*micc*(7), *micc-library*(1), *micc-query*(1)
