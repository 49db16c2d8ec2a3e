#!/bin/sh
# Stands in for node where a script sets NODE_OPTIONS, which would drop the probe.
home=${0%/bin/node}
case $NODE_OPTIONS in *"$home"*) ;; *) export NODE_OPTIONS="--require \"$home/preload.cjs\" $NODE_OPTIONS" ;; esac
exec "$(PATH=${PATH#*"$home/bin":} command -v node)" "$@"
