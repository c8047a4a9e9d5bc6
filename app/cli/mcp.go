package cli

import (
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/mcp"
	"github.com/plumbgate/plumbgate/engine/lang"
)

type mcpCommand struct{}

func (*mcpCommand) Run(s *Session) error {
	parsers := lang.NewPool()
	defer parsers.Close()
	tools := mcp.Checkout(judge.Indexed(parsers, s.Index), s.Dir, s.attester("mcp"))
	return tools.Server().Run(s.Context, &sdk.IOTransport{Reader: io.NopCloser(s.In), Writer: keptOpen{s.Out}})
}

// keptOpen is a writer that is not ours to close.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
