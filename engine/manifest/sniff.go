package manifest

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// MayBeGiven reports a file that [Reads] passes over, and that a deployment could
// still hand to a program as its settings. Pictures, pages, documents and archives cannot be.
func MayBeGiven(file string) bool {
	const assets = " png jpg jpeg gif ico svg webp avif bmp psd ttf otf woff woff2 eot mp3 mp4 wav webm mov pdf zip gz tgz tar bz2 xz jar war " +
		"class so dll exe bin wasm pyc md mdx rst adoc html htm css scss sass less map lock sum csv tsv parquet po mo snap log pem crt key "
	return !strings.Contains(assets, " "+strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))+" ")
}

// Given reads a file whose own name says nothing, by what a deployment does with
// it: an input that is not mounted holds variables, and a mounted one is what its
// target's name or its content shows. The error is for a file past a limit.
func Given(input summary.Input, src []byte) (summary.Config, error) {
	text, name := string(src), input.Target
	parse := syntaxOfContent(name, text)
	if !input.Mounted {
		parse = (*reader).dotenv
	}
	r := &reader{name: baseName(name), limit: &budget{}}
	config, err := r.read(parse, text)
	if !isPastLimit(err) {
		err = nil
	}
	return config, err
}

// syntaxOfContent goes by the name, and where that says nothing by a proxy's directives.
func syntaxOfContent(name, text string) syntax {
	if parse := syntaxOf(name); parse != nil {
		return parse
	}
	return proxySyntax(text)
}

// proxySyntax is that of the proxy whose directives a text has, or nil.
func proxySyntax(text string) syntax {
	has := func(words ...string) bool {
		for _, line := range numberedLines(text) {
			if hasAnyPrefix(strings.ToLower(line), words...) {
				return true
			}
		}
		return false
	}
	switch {
	case has("reverse_proxy ", "php_fastcgi "):
		return (*reader).caddy
	case has("server {", "server{", "upstream ", "location ", "http {", "http{", "stream {", "events {", "proxy_pass"):
		return (*reader).nginx
	case has("proxypass", "<virtualhost", "rewriterule", "<proxy "):
		return (*reader).apache
	case has("backend ", "listen ") && has("server ", "server-template "):
		return (*reader).haproxy
	}
	return nil
}
