package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// maxRequest is the size of the largest request that is read.
const maxRequest = 64 << 20

var errLongPath = fmt.Errorf("a path is longer than the limit of %d bytes", tree.MaxPath)

func tooLong(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return len(path) > tree.MaxPath })
}

// A request is what a host asks.
type request struct {
	// roots are the folders that the session has open. Paths are relative to the first.
	roots []string
	// stopping says that the agent is about to end its turn, and stoppedBefore
	// that a stop hook has already sent it back once.
	stopping, stoppedBefore bool
	edits                   []edit
	// unknownInput marks a tool that writes, with input that we cannot read.
	unknownInput bool
	// namesEvent tells an editor's request from that of Copilot's CLI, which has no field for it.
	namesEvent bool
}

// dirs are the places that a located request is about.
func (r request) dirs() []string {
	if len(r.edits) == 0 {
		return r.roots
	}
	dirs := make([]string, len(r.edits))
	for i, e := range r.edits {
		dirs[i] = filepath.Dir(e.path)
	}
	return slices.Compact(dirs)
}

// envelope is every host's request in one. Their fields do not clash, and hosts
// run each other's hooks, so the host's name says little about what arrives.
type envelope struct {
	Event          string          `json:"hook_event_name"`
	Dir            string          `json:"cwd"`
	Tool           string          `json:"tool_name"`
	Input          json.RawMessage `json:"tool_input"`
	StopHookActive bool            `json:"stop_hook_active"`

	VSCodeEvent string `json:"hookEventName"`

	CopilotTool  string          `json:"toolName"`
	CopilotInput json.RawMessage `json:"toolArgs"`
	CopilotStop  string          `json:"stopReason"`

	CursorRoots []string `json:"workspace_roots"`
	CursorLoops int      `json:"loop_count"`
	CursorEnded string   `json:"status"`

	WindsurfAction string          `json:"agent_action_name"`
	WindsurfInput  json.RawMessage `json:"tool_info"`
}

// readRequest does not look at the disk. Even with an error, the request has a root.
func readRequest(in io.Reader, dir string) (request, error) {
	req := request{roots: []string{dir}}
	data, err := io.ReadAll(io.LimitReader(in, maxRequest+1))
	if err != nil {
		return req, err
	}
	if len(data) > maxRequest {
		return req, fmt.Errorf("the request is larger than the limit of %d MB", maxRequest>>20)
	}
	var e envelope
	if err := json.Unmarshal(tree.Text(data), &e); err != nil {
		return req, fmt.Errorf("the request is not the JSON of a hook: %w", err)
	}
	if tooLong(e.Dir) || tooLong(e.CursorRoots...) {
		return req, errLongPath
	}
	e.Event = cmp.Or(e.Event, e.VSCodeEvent)
	req.roots, req.namesEvent = e.roots(dir), e.Event != "" && e.CopilotTool == "" && e.CopilotStop == ""
	if req.stopping = e.stopping(); req.stopping {
		req.stoppedBefore = e.StopHookActive || e.CursorLoops > 0 || e.CursorEnded == "aborted" || e.CursorEnded == "error"
		return req, nil
	}
	tool := cmp.Or(e.Tool, e.CopilotTool, e.WindsurfAction)
	if tool == "" && e.Event == "" {
		return req, errors.New("the request names no tool and no event")
	}
	if strings.HasPrefix(strings.ToLower(e.Event), "post") {
		return req, nil // the edit is on disk already
	}
	err = req.readTool(tool, slices.Concat(e.Input, e.CopilotInput, e.WindsurfInput))
	return req, err
}

func (e *envelope) roots(dir string) (roots []string) {
	named := e.CursorRoots
	if e.Dir != "" || len(named) == 0 {
		named = slices.Insert(named, 0, e.Dir)
	}
	for _, root := range named {
		roots = append(roots, absolute(dir, root))
	}
	return roots
}

func (e *envelope) stopping() bool {
	return strings.HasSuffix(strings.ToLower(e.Event), "stop") || e.CopilotStop != ""
}

// readTool finds the edits in a tool's input.
func (r *request) readTool(tool string, raw []byte) (err error) {
	input := readToolInput(raw)
	switch patch := input.patch(); {
	case patch != "" && writes(tool) && strings.HasPrefix(strings.TrimSpace(patch), beginPatch):
		err = r.readPatches([]shellPatch{{text: patch}})
	case patch != "":
		err = r.readPatches(patchesIn(patch))
		r.unknownInput = writes(tool) && len(r.edits) == 0
	case !writes(tool) || input.Command == "view":
	default:
		r.edits = input.edits(strings.EqualFold(tool, "delete"))
		r.unknownInput = len(r.edits) == 0
	}
	if slices.ContainsFunc(r.edits, func(e edit) bool { return tooLong(e.path, e.from) }) {
		r.edits, err = nil, errLongPath
	}
	return err
}

func (r *request) readPatches(patches []shellPatch) error {
	for _, patch := range patches {
		edits, err := parseCodexPatch(patch.text)
		if err != nil {
			return err
		}
		for _, e := range edits {
			if e.path = absolute(patch.folder, e.path); e.from != "" {
				e.from = absolute(patch.folder, e.from)
			}
			r.edits = append(r.edits, e)
		}
	}
	return nil
}

func writes(tool string) bool {
	switch strings.ToLower(tool) {
	case "write", "edit", "multiedit", "notebookedit", "delete", "create", "strreplace",
		"str_replace", "str_replace_editor", "apply_patch", "applypatch", "pre_write_code":
		return true
	case "create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file",
		"createfile", "editfiles": // VS Code's
		return true
	}
	return false
}

// toolInput is the arguments of every host's editing tools.
type toolInput struct {
	FilePath     string `json:"file_path"`
	Path         string `json:"path"`
	NotebookPath string `json:"notebook_path"`

	Content  *string `json:"content"`
	Contents *string `json:"contents"`
	FileText *string `json:"file_text"`

	replacement
	Edits      []replacement `json:"edits"`
	InsertLine *int          `json:"insert_line"`
	InsertText string        `json:"insert_text"`

	// VS Code's own spellings. Code is a sketch that a second model applies.
	VSCodePath   string      `json:"filePath"`
	Replacements []toolInput `json:"replacements"`
	Files        []any       `json:"files"`
	Code         any         `json:"code"`
	CellEdit     string      `json:"editType"`

	Command string `json:"command"`
	Input   string `json:"input"`
	Patch   string `json:"patch"`
}

// readToolInput takes an object, the same as a JSON string, or a bare patch.
// Input of any other shape comes back empty, and is then unknown to the caller.
func readToolInput(raw []byte) toolInput {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		raw = []byte(text)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) {
		return toolInput{Patch: text}
	}
	var input toolInput
	if json.Unmarshal(raw, &input) != nil {
		return toolInput{}
	}
	return input
}

func (t *toolInput) patch() string {
	for _, text := range []string{t.Command, t.Input, t.Patch} {
		if strings.Contains(text, beginPatch) {
			return text
		}
	}
	return ""
}

func (t *toolInput) edits(deletes bool) []edit {
	if len(t.Replacements)+len(t.Files) > 0 {
		return t.editsOfSeveral()
	}
	e := edit{path: cmp.Or(t.FilePath, t.Path, t.NotebookPath, t.VSCodePath)}
	switch content := cmp.Or(t.Content, t.Contents, t.FileText); {
	case e.path == "":
		return nil
	case deletes:
		e.deletes = true
	case t.NotebookPath != "" || t.CellEdit != "" || t.Code != nil:
		e.opaque = true
	case content != nil:
		e.rewrite = func(string) (string, error) { return *content, nil }
	case t.InsertLine != nil:
		e.rewrite = insertion{*t.InsertLine, cmp.Or(t.InsertText, t.after())}.apply
	case len(t.Edits) > 0:
		e.rewrite = replacements(t.Edits).apply
	case t.replacement != replacement{}:
		e.rewrite = t.apply
	default:
		return nil
	}
	return []edit{e}
}

// editsOfSeveral reads a tool that edits several files. It returns nil unless it can read all of them.
func (t *toolInput) editsOfSeveral() (all []edit) {
	for _, one := range t.Replacements {
		edits := one.edits(false)
		if edits == nil {
			return nil
		}
		all = append(all, edits...)
	}
	for _, file := range t.Files {
		path, named := file.(string)
		if !named {
			return nil
		}
		all = append(all, edit{path: path, opaque: true})
	}
	return all
}
