# A headless agent whose every turn takes $TURN_SECONDS. $1 is the turn's line.
# A build adds a line to $WORK_FILE, or else to a file of its own. A fix keeps both sides.
request=${1#* - read }
request=${request% and follow it}
field() { sed -n "/^$1: /{s/^$1: //;s/\"//g;p;q;}" "$request"; }
turn=$(field turn)
sleep "$TURN_SECONDS"
text=Done.
case $(field kind) in
    build) echo "$turn" >> "${WORK_FILE:-work-$turn.txt}" ;;
    fix) sed -i '/^[<=>]\{7\}/d' "$WORK_FILE" ;;
    *) text='[VERDICT: PASS]' ;;
esac
printf '%s\n[END %s]\n' "$text" "$turn" > "$(field reply)"
