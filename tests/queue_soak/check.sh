# The project's check. oracle.is_green says the same of a commit, in words of its own.
[ ! -e bug ] && [ ! -e users-bug ] || { echo "there is a bug"; exit 1; }
! grep -q '^[<=>]\{7\}' shared.txt changelog.txt || { echo "there is a conflict marker"; exit 1; }
set -- left-*
left=$1
set -- right-*
[ ! -e "$left" ] || [ ! -e "$1" ] || [ -e bridge ] || { echo "left and right need a bridge"; exit 1; }
