package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// An entry is one thing to put in a settings file.
type entry struct {
	file string
	// at is a dotted path in a JSON file, or the header of a table in a TOML one.
	at    string
	value string
	// listed says that value joins the list at that path.
	listed bool
}

// hookCommand starts every command that runs this hook.
const hookCommand = "plumbgate hook"

// orBlock is for a host that writes when its hook fails, as it does if plumbgate
// is not installed. Windows PowerShell has no ||, and gets the bare command.
const orBlock = " || exit 2"

const mcpServer = `{"command": "plumbgate", "args": ["mcp"]}`

// Commands are written for a shell, since older hosts ignore a list of arguments.
func matched(matcher, host, more string) string {
	return fmt.Sprintf(`{%s"hooks": [{"type": "command", "command": "plumbgate hook %s", "timeout": %d%s}]}`, matcher, host, hostTimeout, more)
}

func claudeEntries() []entry {
	const file = ".claude/settings.json"
	return []entry{
		{file, "hooks.PreToolUse", matched(`"matcher": "Write|Edit|MultiEdit|NotebookEdit", `, "claude", `, "onFailure": "block"`), true},
		{file, "hooks.Stop", matched("", "claude", ""), true},
		{".mcp.json", "mcpServers.plumbgate", mcpServer, false},
	}
}

func codexEntries() []entry {
	const file = ".codex/hooks.json"
	return []entry{
		{file, "hooks.PreToolUse", matched(`"matcher": "apply_patch", `, "codex"+orBlock, `, "commandWindows": "plumbgate hook codex"`), true},
		{file, "hooks.Stop", matched("", "codex", ""), true},
		{".codex/config.toml", "[mcp_servers.plumbgate]", "command = \"plumbgate\"\nargs = [\"mcp\"]\n", false},
	}
}

func copilotEntries() []entry {
	const file = ".github/hooks/plumbgate.json"
	command := fmt.Sprintf(`"type": "command", "bash": "plumbgate hook copilot", "powershell": "plumbgate hook copilot", "timeoutSec": %d`, hostTimeout)
	return []entry{
		{file, "version", "1", false},
		// With no matcher, a missing plumbgate would deny every tool, reading included.
		{file, "hooks.preToolUse", `{"matcher": "create|edit|str_replace_editor|apply_patch", ` + command + "}", true},
		{file, "hooks.agentStop", "{" + command + "}", true},
		{".mcp.json", "mcpServers.plumbgate", mcpServer, false},
	}
}

func cursorEntries() []entry {
	const file = ".cursor/hooks.json"
	return []entry{
		{file, "version", "1", false},
		{file, "hooks.preToolUse", `{"command": "plumbgate hook cursor", "matcher": "Write|Delete", "failClosed": true}`, true},
		{file, "hooks.stop", `{"command": "plumbgate hook cursor"}`, true},
		{".cursor/mcp.json", "mcpServers.plumbgate", mcpServer, false},
	}
}

// devinHooks is read in place of Windsurf's older file. To create it would switch off the user's hooks there.
const devinHooks = ".devin/hooks.json"

func windsurfEntries() []entry {
	const command = `{"command": "plumbgate hook windsurf` + orBlock + `", "powershell": "plumbgate hook windsurf", "show_output": true}`
	return []entry{
		{".windsurf/hooks.json", "hooks.pre_write_code", command, true},
		{devinHooks, "hooks.pre_write_code", command, true},
	}
}

// Install merges the hook and the MCP server into a host's settings in the
// repository at root. It keeps what is there, and writes nothing if any file
// cannot be understood. It returns lines that tell the user what happened.
func (h *Host) Install(root string) ([]string, error) {
	var names []string
	before, after := map[string][]byte{}, map[string][]byte{}
	for _, e := range h.entries() {
		if _, err := os.Stat(filepath.Join(root, e.file)); e.file == devinHooks && err != nil {
			continue
		}
		if !slices.Contains(names, e.file) {
			text, err := os.ReadFile(filepath.Join(root, e.file))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			names, before[e.file], after[e.file] = append(names, e.file), tree.Text(text), tree.Text(text)
		}
		var err error
		if after[e.file], err = e.mergeInto(after[e.file]); err != nil {
			return nil, fmt.Errorf("%s is left as it was: %w", e.file, err)
		}
	}
	var report []string
	for _, name := range names {
		if bytes.Equal(before[name], after[name]) {
			report = append(report, name+" is already set up.")
		} else if err := writeFile(filepath.Join(root, name), after[name], 0o644); err != nil {
			return report, err
		} else {
			report = append(report, "Wrote "+name+".")
		}
	}
	if h.manual != "" {
		report = append(report, h.manual)
	}
	return report, nil
}

func (e entry) mergeInto(text []byte) ([]byte, error) {
	if !strings.HasSuffix(e.file, ".toml") {
		return e.mergeJSON(text)
	}
	if bytes.Contains(text, []byte(e.at)) {
		return text, nil
	}
	return bytes.TrimLeft(fmt.Appendf(slices.Clip(text), "\n%s\n%s", e.at, e.value), "\n"), nil
}

func (e entry) mergeJSON(text []byte) ([]byte, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}")
	}
	if err := json.Unmarshal(text, new(map[string]json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not a JSON object: %w", err)
	}
	present, at, value := gjson.GetBytes(text, e.at), e.at, e.value
	parent, _, nested := strings.Cut(e.at, ".")
	switch holder := gjson.GetBytes(text, parent); {
	case nested && holder.Exists() && !holder.IsObject():
		return nil, fmt.Errorf("%s is not an object", parent)
	case present.Exists() && !e.listed:
		return text, nil
	case strings.Contains(present.Raw, hookCommand):
		if at, value = e.missingMatcher(present); at == "" {
			return text, nil
		}
	case present.Exists() && !present.IsArray():
		return nil, fmt.Errorf("%s is not a list", e.at)
	case e.listed:
		at += ".-1"
	}
	merged, err := sjson.SetRawBytes(text, at, []byte(value))
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, bytes.TrimSpace(merged), "", "  ")
	return append(indented.Bytes(), '\n'), err
}

// missingMatcher returns the place and value of the entry's matcher, if the list
// has the hook in the entry's own form but for that.
func (e entry) missingMatcher(list gjson.Result) (at, value string) {
	matcher, command := gjson.Get(e.value, "matcher"), gjson.Get(e.value, "bash")
	for i, hook := range list.Array() {
		isOurs := command.Exists() && hook.Get("bash").Str == command.Str
		if isOurs && matcher.Exists() && !hook.Get("matcher").Exists() {
			return fmt.Sprintf("%s.%d.matcher", e.at, i), matcher.Raw
		}
	}
	return "", ""
}

func writeFile(name string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, content, mode)
}
