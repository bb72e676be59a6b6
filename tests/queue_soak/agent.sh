# One turn of either agent, in shell since that starts fastest. $1 is the log, $2 the turn's line.
# An item's name says what it does, as in item-3-left.
request=${2#* - read }
request=${request% and follow it}
while read -r key value; do
    value=${value#\"}
    value=${value%\"}
    case $key in
        turn:) turn=$value ;;
        kind:) kind=$value ;;
        round:) round=$value ;;
        reply:) reply=$value ;;
        item-[0-9]*) item=$key; break ;;
    esac
done < "$request"
role=${item##*-}
text=Done.
echo "began $item $kind $turn" >> "$1"

add_line() { grep -qx "$item" "$1" 2>/dev/null || echo "$item" >> "$1"; }

case $kind-$role in
    build-asking)
        grep -q "^ended $item build" "$1" || text='[BLOCKED] Which port?' ;;
    build-conflicting) add_line shared.txt ;;
    build-left | build-right) : > "$role-${item%-*}" ;;
    build-buggy) : > bug ;;
    build-ticking)
        [ ! -e todo.md ] || { sed 's/\[ \]/[x]/' todo.md > ticked && mv ticked todo.md; } ;;
    fix-*)
        for file in shared.txt changelog.txt; do
            grep -v '^[<=>|]\{7\}' $file > resolved
            mv resolved $file
        done
        rm -f bug
        set -- "$1" left-* right-*
        [ ! -e "$2" ] || [ "$3" = 'right-*' ] || : > bridge
        echo "fixed in round $round" >> "$item.txt" ;;
    rebut-*) text='[ACCEPT]' ;;
    review-disputed)
        text='[VERDICT: PASS]'
        [ "$round" != 1 ] || text='[FINDING] It needs one more line.

[VERDICT: FAIL]' ;;
    review-* | rejudge-*) text='[VERDICT: PASS]' ;;
esac
if [ "$kind" = build ] && [ "$text" = Done. ]; then
    add_line "$item.txt"
    add_line changelog.txt
    [ "$role" != committing ] || { git add "$item.txt" && git commit -qm "Save my work"; }
fi
printf '%s\n[END %s]\n' "$text" "$turn" > "$reply"
echo "ended $item $kind $turn" >> "$1"
