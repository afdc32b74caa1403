# A checker process for slider.toml, with the fault that `-v fault=NAME` chooses.
NR == 1 { next }
fault == "dead" || (fault == "crash" && $1 > 0.3 && $1 < 0.302) { print "no table" > "/dev/stderr"; exit 7 }
fault == "nonsense" && $1 > 0.3 && $1 < 0.302 { print "<maybe>"; fflush(); next }
fault == "late" { print ($1 >= 0.81 ? "hit" : "free"); fflush(); next }
{ printf "%.9f\n", 0.7999 - $1; fflush() }
