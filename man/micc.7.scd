micc(7)

# NAME

micc - find near-duplicate videos, and say where they match

# DESCRIPTION

MICC finds copies of a video that have been recoded, cropped, mirrored, captioned,
filmed off a screen or cut into something else. It also finds the same sound under
other pictures, and duplicate photos and sound files. It never changes or deletes a
video. Only *micc-tidy*(1) moves or links one, when you tell it to.

What MICC has read of your files is stored in a folder, the _library_. The
everyday tools all use the same one unless you name another.

## Everyday tools

*micc-index*(1)
	Creates or updates a library.

*micc-query*(1)
	Finds where else a video, a still image or a sound occurs.

*micc-compare*(1)
	Says whether two files share footage, and why.

*micc-dups*(1)
	Lists groups of duplicates, and which to keep.

*micc-report*(1)
	Shows matches or groups as one HTML page, in which groups can be reviewed.

*micc-tidy*(1)
	Moves or links spare copies, and can undo that.

*micc-library*(1)
	Lists, edits and shares what a library holds, and checks it for damage.

## Pipeline tools

Each does one step, from files or stdin to stdout. Their files can be joined with
*cat*(1), and one that is cut short or damaged is refused.

*micc-keyframes*(1), *micc-sift*(1)
	Turn videos into keyframes, and keyframes into features.

*micc-sound*(1)
	Turns sound into fingerprints.

*micc-kmeans-init*(1), *micc-kmeans-map*(1), *micc-kmeans-reduce*(1), *micc-kmeans*(1)
	Train a vocabulary on features. The last one runs the others in rounds.

*micc-he-map*(1), *micc-he-reduce*(1)
	Add the Hamming embedding to a vocabulary.

*micc-ifi*(1), *micc-ifi-merge*(1)
	Turn features and fingerprints into an index, which *micc-query* searches.

## Clusters

*micc-map*(1)
	Runs any command over splits of a file list, on local cores or nodes.

*micc-nodes*(1)
	Shows the state of each node.

*micc-task*(1), *micc-worker*(1)
	Tools with *--nodes* start these on the nodes. You need not run them.

## Research

*micc-dump*(1), *micc-import*(1)
	Show any MICC file as JSON lines, and convert vectors to and from other formats.

*micc-bow*(1)
	Writes histograms of visual words.

*micc-eval*(1)
	Scores matches against ground truth.

# COMMON OPTIONS

*-h*, *--help*, *--version*
	Every tool has these.

*-l*, *--library* _FOLDER_
	Default: *$MICC_LIBRARY*, or else _micc/library_ under *$XDG_DATA_HOME* or
	_~/.local/share_. That folder is created so that only its owner can read it.

*-o*, *--output* _FILE_
	Write _FILE_, whole or not at all, in place of stdout. A file that is
	neither text nor MICC's own is never replaced, and a table or page
	never replaces one of MICC's files.

*--files-from* _FILE_, *-0*, *--null*
	Read more input names from _FILE_, or stdin for *-*: one a line or, with
	*-0*, each ended by NUL. A name that ends in a blank needs *-0*.

*--media* *video*,*image*,*sound*
	What to take from folders: one or more of videos, still images and sound
	files, joined by commas. The default is *video*, and for *micc-query*(1)
	*video,image*, with *sound* if it searches by sound. A file that is named is always tried.

*--archives*
	Also read the tar and zip archives within folders. One that is named is always
	read like a folder, and its members are called _shard.tar/clip.mp4_. An archive
	may have a million members, and may unpack to 100 times its size or to 250 MB,
	whichever is more. An archive inside an archive is not read.

*--name* _TEXT_
	What to call the video that comes from stdin, which is the input *-*, or from a
	FIFO. Such a video is first copied to *$TMPDIR*.

*-j*, *--jobs* _N_
	Cores to use. Default: all.

*--memory* _N_
	Megabytes for a tool that decodes and its worker processes together, 2048 by
	default. When they run short, fewer files are decoded at once, and a file
	that needs more by itself fails. What grows with the length of a video goes
	to *$TMPDIR*, which must be writable.

*--timeout* _N_
	Give a file up after _N_ seconds of decoding without any progress, 120 by
	default. There is no limit on a file that is merely slow. A file that hangs
	or crashes the decoder is named in a message, and the other files go on.

*--format* *table*|*tsv*|*csv*|*jsonl*
	Default: an aligned table on a terminal, otherwise TSV with a header. TSV
	keeps every byte of a name, with tab, newline, carriage return and
	backslash as *\\t*, *\\n*, *\\r* and *\\\\*. CSV puts an apostrophe before text that
	a spreadsheet would run. JSON has U+FFFD for bytes that are not UTF-8.

*--nodes* _FILE_
	Spread the work over the machines whose SSH logins _FILE_ lists, one a line.
	See *micc-map*(1).

*--device* *auto*|*cpu*|*cuda*, *-v*, *--verbose*
	Where descriptors are assigned to words; the result is the same. *auto*
	takes a GPU when there is one and the job repays starting it. *-v* says
	which was taken, and why.

*--decoder* *auto*|*cpu*|*nvdec*
	Where video is decoded. *nvdec* uses the video engines of NVIDIA GPUs beside
	the cores, and fails if there are none. What they cannot decode goes to the
	CPU. It has not been run on a GPU, so *auto* means *cpu*.

# ENVIRONMENT

*MICC_LIBRARY*
	The library, when *-l* is not given.

*MICC_ISA*
	*avx2* or *portable* keeps MICC from using the faster instructions that the
	processor has.

*MICC_JOBS*
	The default of *-j*. *micc-map*(1) sets it for each task.

*MICC_NODES*
	The list of nodes for a library that needs them, when *--nodes* is not given.
	Default: *~/.config/micc/nodes*.

*MICC_STORE*
	On a node, where segments and copies of files go: see *micc-task*(1).

*TMPDIR*
	Where scratch files go, by default _/tmp_. Long videos need it, whether they
	are indexed or are queries, and so do pipes and compressed archives.

# FILES

These are under _/usr/share_ or, after *make install*, _/usr/local/share_.

_doc/micc/README.md_
	What MICC does, its limits, and a list of the other pages. Among those,
	_docs/guide.md_ goes through the common tasks, and _docs/glossary.md_ explains
	the terms.

_micc/examples/_
	Makefiles for the whole pipeline, the paper's experiments and a concept
	classifier, and a reader of features in Python. The documentation calls this
	folder _scripts/examples_, as in the source.

_micc/proto/_
	The messages that MICC's files are made of.

# EXIT STATUS

0 when done, with or without matches. 1 on failure. 2 for wrong usage. 3 when
done, but some inputs could not be read. 4 when *micc-query --exit-code* has found
a copy.

Results go to stdout and messages to stderr. Success is silent, but for a progress
bar when stderr is a terminal.

# EXAMPLE

```
micc-index -l lib videos/
micc-query -l lib clip.mp4
micc-dups -l lib | micc-report -l lib > duplicates.html
micc-dups -l lib | micc-tidy -l lib --to spare/
```
