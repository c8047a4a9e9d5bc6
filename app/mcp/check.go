package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type checkInput struct {
	Files []proposedFile `json:"files,omitempty" jsonschema:"The files as they would be. Give this or diff."`
	Diff  string         `json:"diff,omitempty" jsonschema:"A unified diff against the working tree. Give this or files."`
	Place
}

type proposedFile struct {
	Path    string  `json:"path" jsonschema:"Relative to the root of the repository."`
	Content *string `json:"content,omitempty" jsonschema:"The whole new text of the file."`
	Delete  bool    `json:"delete,omitempty" jsonschema:"Remove the file instead."`
}

func (t *Tools) checkChange(ctx context.Context, _ *sdk.CallToolRequest, in checkInput) (_ *sdk.CallToolResult, verdict *render.Answer, err error) {
	if (len(in.Files) == 0) == (in.Diff == "") {
		return nil, nil, errors.New("give either files or diff")
	}
	err = t.Open(ctx, in.Place, func(work Work) error {
		edit, err := in.over(work.Files)
		if err != nil {
			return err
		}
		judged, err := t.Judge.Files(ctx, work.Workspace, edit)
		if err != nil {
			return err
		}
		verdict = new(render.Unrecorded(work.Judged(judged)))
		verdict.Notice = work.Notice
		return work.confirm(judged.Answer.Governed)
	})
	return nil, verdict, err
}

// over lays the proposed change over a tree.
func (in checkInput) over(files tree.Tree) (*tree.Overlay, error) {
	if in.Diff != "" {
		return patched(files, in.Diff)
	}
	edit := tree.Over(files)
	for _, file := range in.Files {
		landed, err := inside(files, file.Path)
		switch name := landed.Path; {
		case err != nil:
			return nil, err
		case file.Delete:
			edit.Remove(name)
		case file.Content == nil:
			return nil, fmt.Errorf("%q needs content, or delete", file.Path)
		case landed.Kind == tree.Dir && !slices.ContainsFunc(in.Files, func(f proposedFile) bool { return f.Delete }):
			return nil, fmt.Errorf("%q is a folder", file.Path)
		default:
			edit.Write(name, []byte(*file.Content))
		}
	}
	return edit, nil
}

func patched(files tree.Tree, diff string) (*tree.Overlay, error) {
	patch, err := tree.ParsePatch([]byte(diff))
	if err != nil {
		return nil, err
	}
	edit, err := patch.Apply(files)
	if err != nil {
		return nil, err
	}
	for _, name := range edit.Edited() {
		if dir := tree.Parent(name); dir != "" {
			if landed, err := inside(files, dir); err != nil || landed.Path != dir {
				return nil, cmp.Or(err, fmt.Errorf("%q lies beyond a symlink", name))
			}
		}
	}
	return edit, nil
}

// inside returns where a write to a path would land, through any symlinks,
// and refuses one that would leave the repository.
func inside(files tree.Tree, written string) (tree.Entry, error) {
	name := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if err := tree.CheckPath(name); err != nil {
		return tree.Entry{}, fmt.Errorf("%w: give it relative to the root", err)
	}
	landed, _, err := tree.Resolve(files, name)
	if errors.Is(err, tree.ErrEscapes) {
		return tree.Entry{}, fmt.Errorf("%q is not a path inside the repository: %w", written, err)
	}
	return landed, err
}
