package hook

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Host is a product that runs coding agents, and the contract of its hooks.
type Host struct {
	Name string
	edit func(answer) reply
	// stop is told whether the agent was already sent back, so that it cannot loop.
	stop func(a answer, again bool) reply
	// inEditor is the contract under which an editor runs the same hook, if that differs.
	inEditor *Host
	// settings are the starts of the paths that configure the host's hooks.
	settings []string
	// entries register the hook and the MCP server. See install.go.
	entries func() []entry
	// manual is what installing leaves for a person to do.
	manual string
}

// Hosts are those that plumbgate answers.
var Hosts = []*Host{
	{Name: "claude", edit: claudeEdit, stop: blockingStop, entries: claudeEntries, settings: []string{".claude/settings", ".mcp.json"}},
	{
		Name: "codex", edit: codexEdit, stop: blockingStop, entries: codexEntries, settings: []string{".codex/hooks", ".codex/config.toml"},
		manual: "Codex skips a new hook until you trust it: review it when Codex asks.",
	},
	{
		Name: "copilot", edit: copilotEdit, stop: blockingStop, entries: copilotEntries, settings: []string{".github/hooks/", ".vscode/mcp.json"},
		inEditor: &Host{edit: vsCodeEdit, stop: vsCodeStop},
		manual: "Copilot's cloud agent needs plumbgate installed in .github/workflows/copilot-setup-steps.yml.\n" +
			"In a folder that you have not trusted, `copilot -p` runs no hook unless GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true is set.",
	},
	{Name: "cursor", edit: cursorEdit, stop: cursorStop, entries: cursorEntries, settings: []string{".cursor/hooks", ".cursor/mcp.json"}},
	{
		Name: "windsurf", edit: windsurfEdit, stop: func(answer, bool) reply { return reply{} }, entries: windsurfEntries, settings: []string{".windsurf/hooks", ".devin/hooks"},
		manual: `Windsurf keeps MCP servers per user: add "plumbgate": ` + mcpServer + ` to mcpServers in ~/.codeium/windsurf/mcp_config.json.`,
	},
}

// Named returns the host of that name, which must be one of [Hosts].
func Named(name string) *Host {
	return Hosts[slices.IndexFunc(Hosts, func(h *Host) bool { return h.Name == name })]
}

// A reply is JSON on standard output, a refusal on standard error, or silence.
type reply struct {
	json    any
	refusal string
}

// exitBlocks is the one exit code that every host takes for a refusal.
const exitBlocks = 2

func (r reply) send(out, errOut io.Writer) int {
	if r.refusal != "" {
		fmt.Fprintln(errOut, r.refusal)
		return exitBlocks
	}
	if r.json != nil {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.json); err != nil {
			return exitBlocks
		}
	}
	return 0
}

// permission is the hosts' word for a decision. There is none for allowed:
// "allow" would skip the person's own prompt.
func (a answer) permission() string {
	switch a.decision {
	case fact.Refused:
		return "deny"
	case fact.ReviewRequired:
		return "ask"
	}
	return ""
}

// withoutAsking is the answer for a host that cannot ask the person.
func (a answer) withoutAsking() answer {
	if a.decision == fact.ReviewRequired {
		return answer{decision: fact.Refused, reason: a.reason + "\nThis needs review. Ask a person to make or approve this edit; do not write it another way."}
	}
	return a
}

type permission struct {
	Event    string `json:"hookEventName,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Advice   string `json:"additionalContext,omitempty"`
}

type hookOutput struct {
	Output permission `json:"hookSpecificOutput"`
}

func claudeEdit(a answer) reply {
	switch {
	case a.permission() != "":
		return reply{json: hookOutput{permission{Event: "PreToolUse", Decision: a.permission(), Reason: a.reason}}}
	case a.reason != "":
		return reply{json: hookOutput{permission{Event: "PreToolUse", Advice: a.reason}}}
	}
	return reply{}
}

// codexEdit says "deny" or nothing: Codex takes anything else for a failed hook, and writes.
func codexEdit(a answer) reply {
	if a = a.withoutAsking(); a.decision != fact.Refused {
		return reply{}
	}
	return claudeEdit(a)
}

func copilotEdit(a answer) reply {
	if a.permission() == "" {
		return reply{}
	}
	return reply{json: permission{Decision: a.permission(), Reason: a.reason}}
}

// vsCodeEdit answers in both forms: VS Code reads the one, and Copilot's CLI,
// which can send the same request, the other.
func vsCodeEdit(a answer) reply {
	if a.permission() == "" {
		return claudeEdit(a)
	}
	decided := permission{Decision: a.permission(), Reason: a.reason}
	return reply{json: struct {
		permission
		hookOutput
	}{decided, hookOutput{permission{Event: "PreToolUse", Decision: decided.Decision, Reason: decided.Reason}}}}
}

type cursorOutput struct {
	Permission string `json:"permission,omitempty"`
	ForPerson  string `json:"user_message,omitempty"`
	ForAgent   string `json:"agent_message,omitempty"`
	FollowUp   string `json:"followup_message,omitempty"`
}

// cursorEdit never asks, since Cursor accepts "ask" and does not enforce it. Nor
// is it ever silent, which Cursor takes for a failed hook, and blocks.
func cursorEdit(a answer) reply {
	if a = a.withoutAsking(); a.decision == fact.Refused {
		return reply{json: cursorOutput{Permission: "deny", ForPerson: a.reason, ForAgent: a.reason}}
	}
	return reply{json: cursorOutput{Permission: "allow"}}
}

func windsurfEdit(a answer) reply {
	if a = a.withoutAsking(); a.decision == fact.Refused {
		return reply{refusal: a.reason}
	}
	return reply{}
}

type stopOutput struct {
	Decision  string `json:"decision,omitempty"`
	Reason    string `json:"reason,omitempty"`
	ForPerson string `json:"systemMessage,omitempty"`
}

// blockingStop sends the agent back once over a refusal, and tells the person the rest.
func blockingStop(a answer, again bool) reply {
	switch {
	case a.decision == fact.Refused && !again:
		return reply{json: stopOutput{Decision: "block", Reason: a.reason}}
	case a.permission() != "":
		return reply{json: stopOutput{ForPerson: a.reason}}
	}
	return reply{}
}

func vsCodeStop(a answer, again bool) reply {
	type nested struct {
		Event string `json:"hookEventName"`
		stopOutput
	}
	if a.decision != fact.Refused || again {
		return blockingStop(a, again)
	}
	blocked := stopOutput{Decision: "block", Reason: a.reason}
	return reply{json: struct {
		stopOutput
		Output nested `json:"hookSpecificOutput"`
	}{blocked, nested{"Stop", blocked}}}
}

func cursorStop(a answer, again bool) reply {
	if a.decision == fact.Refused && !again {
		return reply{json: cursorOutput{FollowUp: a.reason}}
	}
	return reply{}
}
