set terminal pngcairo size 900,760 font ",10"
set multiplot layout 4,1
set xrange [0:360]
set yrange [0:13]
set ytics (0, 4, 9, 13)
set ylabel "nodes"
set style fill solid noborder
set key outside right
array titles[4] = ["Per-user caps", "FLEX reservations", "Steward", "Steward with lending"]
do for [i = 1:4] {
  set title titles[i] offset 0,-0.7
  if (i == 4) { set xlabel "seconds" }
  file = word("caps flex steward lending", i) . ".nodes"
  plot file using 1:($2 + $3 + $4) with fillsteps lc "#bbbbbb" title "others", \
       file using 1:($2 + $3) with fillsteps lc "#e69f00" title "beta", \
       file using 1:2 with fillsteps lc "#0072b2" title "alpha"
}
unset multiplot
