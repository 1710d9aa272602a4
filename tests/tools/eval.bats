#!/usr/bin/env bats

load helpers

tabs() { tr ' ' '\t' | sed 's/-\t/\t/g; s/\t-$/\t/'; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  tabs >truth.tsv <<'END'
query family reference query_start query_end reference_start reference_end
q/1.mp4 crop r/a.mp4 0 10 5 15
q/1.mp4 crop r/b.mp4 0 4 0 4
q/2.mp4 mirror r/a.mp4 0 8 0 8
q/3.mp4 other-moment r/b.mp4 - - - -
q/4.mp4 stranger - - - - -
q/4.mp4 mirror r/c.mp4 0 1 0 1
END
  tabs >matches.tsv <<'END'
query reference score query_start query_end reference_start reference_end
/x/q/1.mp4 /x/r/a.mp4 0.9 0 4 5 9
/x/q/1.mp4 /x/r/a.mp4 0.1 3 8 8 13
/x/q/1.mp4 /x/r/b.mp4 0.5 0 4 2 6
/x/q/1.mp4 /x/r/c.mp4 0.5 0 1 0 1
/x/q/2.mp4 /x/r/a.mp4 0.3 0 8 0 8
/x/q/3.mp4 /x/r/b.mp4 1.0 0 1 0 1
/x/q/4.mp4 /x/r/a.mp4 0.2 0 1 0 1
END
}

# Usage: figure NAME ARGUMENT...
figure() { micc-eval "${@:2}" | awk -F'\t' -v name="$1" '$1 == name { print $2 }'; }

@test "every figure is as worked out on paper" {
  # The ranking is copy, wrong, copy, copy, wrong, of 4 copies. The overlaps are 0.8, 1/3 and 1.
  micc-eval --truth truth.tsv --plot curve.svg matches.tsv 2>messages | diff - <(tabs <<'END'
ap.q/1.mp4 0.833
ap.q/2.mp4 1.000
ap.q/4.mp4 0.000
map 0.611
precision 0.600
recall 0.750
micro_ap 0.604
recall_at_p99 0.250
other_moment_rate 1.000
time_iou 0.711
recall.crop 1.000
recall.mirror 0.500
END
  )
  [ ! -s messages ]
  [ "$(/usr/bin/python3 -c 'import xml.etree.ElementTree as t; print(t.parse("curve.svg").getroot()[-1].get("points"))')" = \
    "0.0,0.0 100.0,0.0 100.0,200.0 200.0,133.3 300.0,100.0 300.0,160.0" ]
}

@test "it agrees with the yardstick's scorer on random tables" {
  need_data ../yardstick
  for seed in 1 2 3; do
    awk -v seed=$seed -v OFS='\t' 'function span(start) { start = int(rand() * 200) / 20; return start OFS start + 1 + int(rand() * 99) / 20 }
      BEGIN { srand(seed); for (q = 10; q < 99; ++q) {
        print "q" q, (q % 7 ? "f" q % 3 : "other-moment"), "r" q % 9, (q % 7 ? span() OFS span() : OFS OFS OFS) >>"truth.tsv"
        for (n = 0; n < 3; ++n) { r = int(rand() * 9); copy = rand() < 0.5
          print "q" q, "r" (copy ? q % 9 : r), int(rand() * 20) / 10 + copy - 1, span(), span() >>"matches.tsv" } } }'
    micc-eval --truth truth.tsv matches.tsv | grep -vE '^(ap\.|map)' | diff - <("$DATA/../yardstick/score" truth.tsv matches.tsv)
    sed -i '2,$d' truth.tsv matches.tsv
  done
}

@test "tables may come from a spreadsheet, and a truth needs only names" {
  { printf '\xef\xbb\xbf' && tr '\t' ';' <matches.tsv | sed 's/\.\([0-9]\)/,\1/; s/$/\r/'; } >saved.csv
  micc-eval --truth truth.tsv saved.csv | diff - <(micc-eval --truth truth.tsv <matches.tsv)
  printf 'Query,Reference\n2.mp4,a.mp4\n1.mp4,a.mp4\n' >plain.csv
  [ "$(figure micro_ap --truth plain.csv --places 5 matches.tsv)" = 0.45000 ]
  sed -i 's/0\.3/high/' matches.tsv
  fails_with 1 "matches.tsv: line 6: score is 'high'" micc-eval --truth truth.tsv -o out --plot out.svg matches.tsv
  : >empty.csv
  fails_with 1 "empty.csv: the file is empty" micc-eval --truth empty.csv matches.tsv
  fails_with 2 "must end with .svg" micc-eval --truth truth.tsv --plot matches.tsv
  [[ ! -e out && ! -e out.svg ]]
}

@test "names that match nothing are reported, and equal base names are told apart" {
  sed 's/2\.mp4/2.mkv/' matches.tsv >renamed.tsv
  fails_with 0 "truth does not name, whose matches count as wrong: /x/q/2.mkv" micc-eval --truth truth.tsv renamed.tsv
  fails_with 0 "whose copies count as missed: q/2.mp4" micc-eval --truth truth.tsv renamed.tsv
  fails_with 1 "none of the queries is in the truth" micc-eval --truth truth.tsv <(sed 's/mp4/mkv/' matches.tsv)

  printf 'query\treference\nq\tone/v.mp4\np\ttwo/v.mp4\n' >equal.tsv
  [ "$(tabs <<<$'query reference score\nq /two/v.mp4 1\np /two/v.mp4 1' | figure recall --truth equal.tsv)" = 0.500 ]
  fails_with 1 "v.mp4: may be the truth's one/v.mp4 or its two/v.mp4" micc-eval --truth equal.tsv <<<$'query,reference,score\nq,v.mp4,1'
  printf '/x/q/4.mp4\t/x/elsewhere/c.mp4\t1\t0\t1\t0\t1\n' >>matches.tsv
  [ "$(figure recall --truth truth.tsv matches.tsv)" = 0.750 ]
}

@test "CC_WEB_VIDEO's files: only labelled videos are ranked, the query first" {
  mkdir -p cc/GT
  for i in {1..9}; do printf '%s\t1\tYouTube\tv%s.flv\thttp://example.org/\r\n' "$i" "$i"; done >cc/Video_List.txt
  printf '1*\t1\r\n2*\t7\r\n\r\n' >cc/Seed.txt
  printf '1 E\n2\ts\n3  X\n4 -1\n5 M\n6 v\n' >cc/GT/GT_1.rst
  printf '7 E\n8 L\n9 x\n' >cc/GT/GT2.rst
  tabs >found.tsv <<'END'
query reference score
cc/v1.mp4 cc/v8.mp4 0.9
cc/v1.mp4 cc/v2.mp4 0.8
cc/v1.mp4 cc/v4.mp4 0.7
cc/v1.mp4 cc/v5.mp4 0.6
cc/v7.mp4 cc/v9.mp4 0.5
cc/v7.mp4 cc/v8.mp4 0.4
END
  # (1 + 1 + 3/4) / 4 and (1 + 2/3) / 2.
  [ "$(micc-eval --truth cc --places 4 found.tsv | sed -n 1,3p | xargs)" = "ap.v1.flv 0.6875 ap.v7.flv 0.8333 map 0.7604" ]
  fails_with 0 "count as missed: v6.flv" micc-eval --truth cc found.tsv
  [ "$(micc-eval --truth cc --list-queries | xargs)" = "v1.flv v7.flv" ]
  echo "9 Q" >>cc/GT/GT2.rst
  fails_with 1 "GT2.rst: line 4: the label 'Q'" micc-eval --truth cc found.tsv
  echo "10 E" >cc/GT/GT2.rst
  fails_with 1 "'10' is not the number of a line" micc-eval --truth cc found.tsv
  rm cc/GT/GT2.rst
  fails_with 1 "GT_2.rst: cannot open" micc-eval --truth cc found.tsv
}

@test "CC_WEB_VIDEO's real labels give a perfect ranking 1, and its reverse less" {
  need_data cc_web_video
  mkdir -p cc/GT
  awk -v OFS='\t' 'FNR == 1 { ++file; next }
    file == 1 { name[$1] = $2; print $1, 0, "YouTube", ($2 ? $2 ".flv" : "") >"cc/Video_List.txt" }
    file == 2 { seed[$1] = $2; print $1 "*", $2 >"cc/Seed.txt" }
    file == 3 { print $2, $3 >("cc/GT/GT_" $1 ".rst"); if (name[$2] && $2 != seed[$1]) print name[seed[$1]], name[$2], toupper($3) != "X" }
    BEGIN { print "query", "reference", "score" }' "$DATA"/cc_web_video/{videos,queries,labels}.tsv >found.tsv
  [ "$(micc-eval --truth cc found.tsv | grep -c '^ap.*1\.000$')" = 24 ]
  [[ $(sed 's/1$/-1/' found.tsv | figure map --truth cc) == 0.[12]* ]]
}
