micc-worker(1)

# NAME

micc-worker - a node's end of a login from a MICC driver

# SYNOPSIS

*micc-worker* *session*|*serve* [_OPTION_...] _SESSION_

# DESCRIPTION

Tools with *--nodes* start this through SSH. You need not run it. It listens on no
port and does not outlast its login.

*session* runs once on each node for the length of a job. It sends signs of life
until its stdin ends, and then removes the job's temporary files, which ends the
job's tasks. *serve* answers one request on stdin: to run a task, take copies of
files, or report on the node. The messages are in *cluster.proto*.

# OPTIONS

*--store* _FOLDER_
	Where copies and temporary files go. Default: *$MICC_STORE*, or else
	*micc/store* under *$XDG_CACHE_HOME* or *~/.cache*.

*--in-place*
	This is the driver's own machine, so no file needs a copy.

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage. A task's status is in the reply.

# EXAMPLE

```
ssh node1 micc-worker --version
```

# SEE ALSO

*micc*(7), *micc-map*(1), *micc-nodes*(1), *micc-task*(1)
