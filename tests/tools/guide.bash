# Runs the examples of docs/guide.md. Load it after helpers.
# shellcheck shell=bash

GUIDE=$ROOT/docs/guide.md

# Prints each line of the guide that is fenced as sh, after the heading of its section and a tab.
guide_lines() {
  awk '/^```/ { fenced = ($0 == "```sh"); next }
       fenced { print heading "\t" $0; next }
       sub(/^##+ /, "") { heading = $0 }' "$GUIDE"
}

# Usage: run_guide HEADING; runs that section's examples as one script in the present folder, which is also $HOME.
# No address is opened: in place of curl, the file in ./web that is named by the last part of the address is read.
run_guide() {
  local script
  script=$(guide_lines | sed -n "s/^$1\t//p")
  [[ -n $script ]] || {
    echo "the guide has no example under '$1'"
    return 1
  }
  # shellcheck disable=SC2016  # The inner shell expands it.
  HOME=$PWD bash -eo pipefail -c 'curl() { cat "web/$(basename "${*: -1}")"; }; '"$script" </dev/null
}
