# shellcheck shell=bash
# Sourced by the tests of the host link: starts weft, and acts as its client on descriptor 3.

# Waits until weft's standard error has this text.
await() {
  until grep -qs -- "$1" run.err; do
    kill -0 "$weft" || return 1
    sleep 0.02
  done
}

start() {
  rm -f run.err
  timeout --foreground 100 weft run -q --bare --report live.json --host-link 0 "$@" >run.out 2>run.err &
  weft=$!
  await listening
  port=$(sed -n 's/.*listening on 127.0.0.1://p' run.err)
}

connect() { exec 3<>"/dev/tcp/127.0.0.1/$port"; }
hang_up() { exec 3>&-; }

word() { printf '%b' "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"; }
header() { word "$1" && word "$2"; } >&3
send() { header "$1" "${#2}" && printf %s "$2" >&3; }

# Prints the next frame's kind and content.
receive() {
  local kind length
  read -r kind length < <(head -c 8 <&3 | od -An -tu4)
  echo "$kind $(head -c "$length" <&3)"
}

finish() {
  wait "$weft"
  echo "status $?"
}
