package replay

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// What a kernel may take.
const (
	maxModule = 64 << 20
	maxMemory = 1 << 30
	maxOutput = 256 << 20
	maxTime   = time.Minute

	wasmPage = 64 << 10
	// maxIdleMemory is the most that an instance may hold and still be used again.
	maxIdleMemory = 64 << 20
)

// A sandbox runs one stored kernel. The kernel has its standard streams and
// nothing else: no files, network or environment, and a clock and random
// numbers that are the same on every run.
type sandbox struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
	// idle has instances to use again, as starting one costs more than deciding.
	idle chan *instance
}

type instance struct {
	module      api.Module
	in          bytes.Buffer
	out, errOut cappedBuffer
}

func newSandbox(ctx context.Context, packed []byte) (*sandbox, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	code, err := io.ReadAll(io.LimitReader(unpacker, maxModule+1))
	if err != nil {
		return nil, err
	}
	if len(code) > maxModule {
		return nil, errors.New("it is over 64 MB")
	}
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(maxMemory / wasmPage).WithCloseOnContextDone(true)
	s := &sandbox{runtime: wazero.NewRuntimeWithConfig(ctx, config), idle: make(chan *instance, runtime.GOMAXPROCS(0))}
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, s.runtime); err != nil {
		return nil, err
	}
	s.module, err = s.runtime.CompileModule(ctx, code)
	return s, err
}

func (s *sandbox) decide(ctx context.Context, eventType string, snapshot []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	running, err := s.take(ctx)
	if err != nil {
		return nil, err
	}
	verdict, err := running.decide(ctx, eventType, snapshot)
	if err == nil && running.module.Memory().Size() <= maxIdleMemory {
		select {
		case s.idle <- running:
			return verdict, nil
		default:
		}
	}
	return verdict, errors.Join(err, running.module.Close(ctx))
}

func (s *sandbox) take(ctx context.Context) (*instance, error) {
	select {
	case idle := <-s.idle:
		return idle, nil
	default:
	}
	if s.module.ExportedFunctions()["decide"] == nil || len(s.module.ExportedMemories()) == 0 {
		return nil, errors.New("it does not export decide and a memory")
	}
	fresh := &instance{}
	var err error
	fresh.module, err = s.runtime.InstantiateModule(ctx, s.module, wazero.NewModuleConfig().
		WithName("").WithStartFunctions("_initialize").WithStdin(&fresh.in).WithStdout(&fresh.out).WithStderr(&fresh.errOut))
	return fresh, err
}

func (i *instance) decide(ctx context.Context, eventType string, snapshot []byte) ([]byte, error) {
	i.in, i.out, i.errOut = bytes.Buffer{}, nil, nil
	i.in.WriteString(eventType + "\n")
	i.in.Write(snapshot)
	status, err := i.module.ExportedFunction("decide").Call(ctx)
	if err == nil && (len(status) != 1 || status[0] != 0) {
		err = errors.New("it failed")
	}
	if cause, _, _ := bytes.Cut(i.errOut, []byte("\n")); err != nil && len(cause) > 0 {
		err = fmt.Errorf("it says %.200q", cause)
	}
	return i.out, err
}

type cappedBuffer []byte

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > maxOutput {
		return 0, io.ErrShortWrite
	}
	*b = append(*b, p...)
	return len(p), nil
}
