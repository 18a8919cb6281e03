# Shell functions for a busybox pod. Each probe prints one line. The caller sets $patience, in seconds.

# The body of a page.
get() { timeout "$patience" wget -q -Y off -O- "$1" 2>/dev/null || echo nothing; }

# The bytes of a page that arrive.
size() { timeout "$patience" wget -q -Y off -O- "$1" 2>/dev/null | wc -c; }

connect() { timeout "$patience" nc "$1" "$2" -e true 2>/dev/null && echo connected || echo nothing; }

# How many backends answer a run of requests.
spread() {
    names=
    for _ in $(seq 20); do
        name=$(get "$1")
        case $name in "" | *nothing) echo "a request without an answer"; return ;; esac
        case "$names " in *" $name "*) ;; *) names="$names $name" ;; esac
    done
    set -- $names
    [ $# = 1 ] && echo one || echo several
}

# Sends datagrams to an address and a port. The other arguments are pages that give a pod's name and its count of
# datagrams. Prints the names of those whose count rose.
send() {
    address=$1 port=$2
    shift 2
    before=$(for page; do get "$page"; done)
    case $before in *nothing*) echo "no count from a pod"; return ;; esac
    tftp -g -l - -r x "$address" "$port" >/dev/null 2>&1 &
    for _ in 1 2 3 4 5; do
        sleep 0.2
        rose=$(for page; do get "$page"; done | grep -vxF "$before" | sed 's/^nothing$/no-count/; s/ .*//')
        [ "$rose" ] && break
    done
    kill $! 2>/dev/null
    echo ${rose:-nothing}
}

# The records of a type and a full name, sorted, or the server's error. An SRV record is its port and target.
lookup() {
    records=$(timeout "$((2 * patience))" nslookup "-type=$1" "$2." 2>&1 | sed -n -e 's/\.$//' \
        -e 's/^Address: //p' -e 's/.*service = [0-9]* [0-9]* //p' -e 's/.*name = //p' -e "s/.*can't find .*: //p" | sort -u)
    echo ${records:-nothing}
}

# The address of a name, by the search list. wget prints it before it connects, and nobody waits for the rest.
# An unknown name ends at the cluster's upstream server. Where that is out of reach, the resolver takes long to give up.
resolve() {
    found=$( (timeout "$((15 * patience))" wget -Y off -O /dev/null "http://$1/" 2>&1 &) |
        sed -e 's/^Connecting to .* (\[*\([^]]*\)\]*:80)$/\1/' -e 's/.*bad address.*/unknown/' -e q)
    echo "${found:-nothing}"
}

# Sends bytes, written for printf, to port 53 of a server over TCP. Says whether the reply holds these hex digits.
ask_by_tcp() {
    reply=$(printf "$2" | timeout "$patience" nc "$1" 53 2>/dev/null | od -An -v -tx1 | tr -d ' \n')
    case $reply in *"$3"*) echo answered ;; *) echo "${reply:-nothing}" ;; esac
}

# Takes what to call a probe, the line that it must print, and the probe.
expect() {
    label=$1 wanted=$2
    shift 2
    seen=$("$@")
    [ "$seen" = "$wanted" ] || { echo "$label must give '$wanted', but gave '$seen'"; return 1; }
}

# Runs the caller's `round` until it has held so many times in a row, or has failed after so many seconds.
settle() {
    held=0 end=$(($(date +%s) + $2))
    while [ $held -lt "$1" ]; do
        if complaint=$(round); then
            held=$((held + 1))
        elif [ "$(date +%s)" -lt $end ]; then
            held=0
            sleep 0.3
        else
            echo "$complaint"
            return
        fi
    done
    echo held
}
