package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Schema returns the part of a schema that says how files are read.
func (v *Inventory) Schema(parser lang.Parser) *index.Schema {
	summarize := func(ctx context.Context, name string, text []byte) (*summary.File, error) {
		return summarize(ctx, parser, name, text)
	}
	return &index.Schema{Treatment: v.treatment, Dialect: dialect, Summarize: summarize}
}

func (v *Inventory) treatment(name string) index.Treatment {
	switch p := v.Of(name); {
	case v.IsAlwaysRead(name):
		return index.Parsed
	case p.Role != "" || manifest.Reads(name) || IsModuleConfig(name), p.Ignored == "" && manifest.MayBeGiven(name):
		return index.OnDemand
	}
	return index.Listed
}

// IsAlwaysRead reports a judged file whose fault, if it has one, is listed.
func (v *Inventory) IsAlwaysRead(name string) bool {
	p := v.Of(name)
	return v.MayBeJudgedCode(name) || p.Role == fact.Manifest && p.IsJudged() && !manifest.IsData(name)
}

// IsModuleConfig reports a file that says where imports lead, and is no manifest.
func IsModuleConfig(name string) bool {
	return path.Ext(name) == ".json" || path.Base(name) == "go.work"
}

func dialect(name string) string {
	if manifest.Reads(name) || path.Ext(name) == "" {
		return name
	}
	return path.Ext(name)
}

func summarize(ctx context.Context, parser lang.Parser, name string, text []byte) (*summary.File, error) {
	language, isCode := lang.OfContent(name, text)
	isManifest := manifest.Reads(name)
	// A few NUL bytes hide nothing from the readers. One between all letters would.
	isBinary := bytes.Count(text, []byte{0}) > max(len(text)/8, 4)
	switch {
	case !isManifest && !isCode:
		return nil, nil
	case !isManifest && language.Support == lang.Unreadable:
		return nil, fmt.Errorf("plumbgate cannot read %s", language.Name)
	case isBinary:
		return nil, errors.New("it is binary, or UTF-16 with no byte order mark")
	case isManifest:
		return manifest.Summarize(name, text)
	}
	file, err := parser.Summarize(ctx, name, text)
	if lang.MayPass(err) {
		err = index.TransientError(err)
	}
	return file, err
}

// Code returns the summary of a source file or a script, or nil if it has none.
func Code(file *index.File) *index.File {
	if file == nil || len(file.Scopes) == 0 {
		return nil
	}
	return file
}

// Role is the role of a file that exists, by its first line if need be.
func (v *Inventory) Role(r *index.Reader, name string) fact.Role {
	if role := v.Of(name).Role; role != "" || !MayHaveShebang(name) {
		return role
	}
	return RoleOf(lang.OfContent(name, r.Text(name)))
}
