// Package agents serves the MCP tools over streamable HTTP, to agents with a key.
package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/mcp"
	"github.com/plumbgate/plumbgate/app/server/clientreports"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/scrub"
)

// The limits of one key on one replica, and of one call.
const (
	callsPerSecond = 20
	callBurst      = 200
	maxRequest     = 4 << 20
	callTimeout    = 2 * time.Minute
)

// An Endpoint is the server's /mcp.
type Endpoint struct {
	Engine   *judge.Judge
	Scrubber *scrub.Scrubber
	Log      *slog.Logger
	Registry *clientreports.Registry

	server *sdk.Server
	// slots are apart from the gate's, so that agents cannot hold up pull requests.
	slots *semaphore.Weighted
}

// Register adds /mcp to mux. It keeps no sessions, so any replica can take any call.
func (e *Endpoint) Register(mux *http.ServeMux, authenticator *keys.Authenticator) {
	e.slots = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	e.server = (&mcp.Tools{Judge: e.Engine, Open: e.open}).Server()
	e.server.AddReceivingMiddleware(e.limitAndRecover)
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return e.server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequest,
		// It would refuse a proxy on the same machine. A page that rebinds DNS has no key.
		DisableLocalhostProtection: true,
	})
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		mux.Handle(method+" /mcp", authenticator.Guard(callsPerSecond, callBurst, handler))
	}
}

// AddTool offers another tool. Its schemas come from In and Out. Of its
// errors, the agent reads only a [keys.Refusal].
func AddTool[In, Out any](e *Endpoint, tool *sdk.Tool, run func(context.Context, keys.Caller, In) (Out, error)) {
	sdk.AddTool(e.server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		out, err := run(ctx, keys.From(ctx), in)
		return nil, out, e.publicError(err)
	})
}

// limitAndRecover bounds a call's time, and catches its panic: the SDK runs it on a
// goroutine of its own, where that would end the process.
func (e *Endpoint) limitAndRecover(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (result sdk.Result, err error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, e.publicError(fmt.Errorf("panic in %s: %v", method, cause))
			}
		}()
		return next(ctx, method, request)
	}
}

// publicError logs an error of the server's own, and returns what an agent may be told.
func (e *Endpoint) publicError(err error) error {
	if _, refused := errors.AsType[keys.Refusal](err); refused || err == nil {
		return err
	}
	e.Log.Error("cannot answer an agent", "error", err)
	return errors.New("the server could not answer, and its log has the cause: try again")
}
