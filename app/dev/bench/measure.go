package bench

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A job does one piece of work. If asked, it says how much memory that took at most.
type job func(weigh bool) (bytes int64, err error)

// A measure is a job's median time and its largest memory.
type measure struct {
	time   time.Duration
	memory int64
}

func (m measure) String() string {
	if m.time == 0 {
		return "not run"
	}
	text := fmt.Sprintf("%.1f ms", float64(m.time)/float64(time.Millisecond))
	if m.memory > 0 {
		text += fmt.Sprintf(", %d MB", m.memory>>20)
	}
	return text
}

// compare runs jobs in turn, so that the machine's moods fall on all alike. The
// first round is not timed: it fills the system's file cache, and measures
// memory. A nil job is not run.
func compare(rounds int, jobs ...job) ([]measure, error) {
	times, measures := make([][]time.Duration, len(jobs)), make([]measure, len(jobs))
	for round := range rounds + 1 {
		for i, work := range jobs {
			if work == nil {
				continue
			}
			start := time.Now()
			memory, err := work(round == 0)
			if err != nil {
				return nil, err
			}
			if round == 0 {
				measures[i].memory = memory
				continue
			}
			times[i] = append(times[i], time.Since(start))
			slices.Sort(times[i])
			measures[i].time = times[i][len(times[i])/2]
		}
	}
	return measures, nil
}

// process is the job of running a program. Exit code 2 is a failure; 1 and 3 are verdicts.
func process(dir, input, program string, args ...string) job {
	return func(weigh bool) (peak int64, err error) {
		cmd := exec.Command(program, args...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		if weigh {
			peak = peakMemory(cmd.Process.Pid)
		}
		err = cmd.Wait()
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1 && exit.ExitCode() != 3) {
			return 0, fmt.Errorf("%s %s: %w: %s", program, args[0], err, stderr.String())
		}
		return peak, nil
	}
}

// peakMemory watches a process until it ends, on Linux. The figure that wait
// gives is of no use: it starts from the size of the parent.
func peakMemory(pid int) (peak int64) {
	for ; ; time.Sleep(200 * time.Microsecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, line, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes int64
		if _, err := fmt.Sscan(line, &kilobytes); err != nil {
			return peak
		}
		peak = kilobytes << 10
	}
}
