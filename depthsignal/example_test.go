package depthsignal_test

import (
	"fmt"
	"log"

	"github.com/gatehouse/gatehouse/depthsignal"
)

func ExampleMeasure() {
	// The file has 200 KB, nearly all of it the client's bookkeeping.
	signal, err := depthsignal.Measure("testdata/claude-plain.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(signal.Depth, "calls,", signal.Bytes, "bytes")
	// Output: 14 calls, 1750 bytes
}

func ExampleProbe() {
	limits := depthsignal.Thresholds{Depth: 10, Bytes: depthsignal.DefaultBytesThreshold}
	signal, err := depthsignal.Probe("testdata/claude-plain.jsonl", limits)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("degraded:", signal.Degraded(limits))
	// Output: degraded: true
}

func ExampleSignal_Degraded() {
	limits := depthsignal.Thresholds{Depth: depthsignal.DefaultDepthThreshold, Bytes: depthsignal.DefaultBytesThreshold}
	fmt.Println(depthsignal.Signal{Depth: 40}.Degraded(limits), depthsignal.Signal{Depth: 41}.Degraded(limits))
	// Output: false true
}
