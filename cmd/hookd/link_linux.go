package main

// Kustomize imports Go's plugin package, for which a build with cgo exports every symbol: 17 MB of
// tables that the loader maps into each process. hookd loads no plugin.

// #cgo LDFLAGS: -Wl,--no-export-dynamic
import "C"
