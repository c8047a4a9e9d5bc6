// Package mcp offers the engine to coding agents as Model Context Protocol
// tools. No tool writes anything.
package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Place is the repository and commit that a call is about. A server for one
// checkout needs neither.
type Place struct {
	Repo   string `json:"repo,omitempty" jsonschema:"Only on a remote server: the repository, as owner/name, if the key has several."`
	Commit string `json:"commit,omitempty" jsonschema:"Only on a remote server: the branch, or the full id of the commit, that the change is laid over. By default, the default branch."`
}

// Work is what one call is about.
type Work struct {
	*judge.Workspace
	// Judged is told of a verdict, and returns the answer that the agent gets.
	Judged func(judge.Edit) fact.Verdict
	// Unpulled, if set, is asked before an agent is told that nothing governs the work.
	Unpulled func() error
	// Notice goes with each answer, if it is not empty.
	Notice string
}

func (w Work) confirm(governed bool) error {
	if governed || w.Unpulled == nil {
		return nil
	}
	return w.Unpulled()
}

// Tools are the tools of one server.
type Tools struct {
	Judge *judge.Judge
	// Open shows use the work at a place.
	Open func(ctx context.Context, place Place, use func(Work) error) error
}

const instructions = `This repository's architecture is enforced on every pull request.
Call describe_path before you add a call, an import or a log line, and check_change before you write a file.
If a change is refused, follow the finding's fix_guidance. Leave edits of the policy to a person.`

// Server returns a server with the tools. The caller may add more.
func (t *Tools) Server() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "plumbgate", Version: fact.Engine}, &sdk.ServerOptions{Instructions: instructions})
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	sdk.AddTool(server, &sdk.Tool{
		Name: "check_change", Annotations: readOnly,
		Description: "Judge a proposed change against the architecture, without writing it. Give whole files or a unified diff. " +
			"The decision is allowed, refused or review_required, and each finding has its rule, evidence and fix.",
	}, t.checkChange)
	sdk.AddTool(server, &sdk.Tool{
		Name: "describe_path", Annotations: readOnly,
		Description: "Say what the architecture demands of a file or folder: its node, what it may call and how, and its controls and flows.",
	}, t.describePath)
	sdk.AddTool(server, &sdk.Tool{
		Name: "explain_rule", Annotations: readOnly,
		Description: "Explain the rule of a finding: what trips it, what does not, and how to get past it.",
	}, t.explainRule)
	return server
}

// Checkout returns the tools for the repository that holds dir, read afresh on
// each call. They tell judged of each verdict.
func Checkout(judging *judge.Judge, dir string, judged func(*judge.Checkout, judge.Edit)) *Tools {
	standby := &judge.Standby{Dir: dir}
	return &Tools{Judge: judging, Open: func(ctx context.Context, _ Place, use func(Work) error) error {
		return standby.Use(ctx, func(checkout *judge.Checkout) error {
			answer := func(edit judge.Edit) fact.Verdict {
				judged(checkout, edit)
				return checkout.Enforced(edit.Answer)
			}
			return use(Work{Workspace: checkout.Workspace, Unpulled: checkout.Unpulled, Notice: strings.TrimSpace(checkout.Notice()), Judged: answer})
		})
	}}
}
