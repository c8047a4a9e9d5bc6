package page

import (
	"regexp"
	"strings"
	"sync"
)

// Vue shows a component's scripts, and the calls in its {{ }} and its directives.
func Vue(page string) string {
	return component(page, func(s *stencil, start, end int) {
		for _, match := range vueExpression().FindAllStringSubmatchIndex(page[start:end], -1) {
			for group := 2; group < len(match); group += 2 {
				if match[group] >= 0 {
					s.showCall(start+match[group], start+match[group+1])
				}
			}
		}
	})
}

var vueExpression = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{((?:[^{]|\{[^{])*?)\}\}|\s(?:@|:|v-)[^\s=>]+=(?:"([^"]*)"|'([^']*)')`)
})

// Svelte shows the scripts of a Svelte or Astro component, and the calls in its braces.
func Svelte(page string) string {
	return component(page, func(s *stencil, start, end int) {
		depth, opening := 0, 0
		for at := start; at < end; at++ {
			switch {
			case page[at] == '{':
				if depth++; depth == 1 {
					opening = at + 1
				}
			case page[at] == '}' && depth > 0:
				if depth--; depth == 0 {
					from, to := blockExpression(page[opening:at])
					s.showCall(opening+from, opening+to)
				}
			}
		}
	})
}

// blockExpression finds the load() in a block's tag such as "#await load() then rows". Other code is all expression.
func blockExpression(code string) (start, end int) {
	tag := blockTag().FindStringSubmatchIndex(code)
	if tag == nil {
		return 0, len(code)
	}
	return tag[2], tag[3]
}

var blockTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:[#:@](?:else if|\w+)|\.\.\.)(.*?)(?:\s(?:as|then|catch)\b.*)?$`)
})

// showCall shows an expression if it may call anything. An operator before an object keeps it from reading as a block.
func (s *stencil) showCall(start, end int) {
	code := s.page[start:end]
	if !strings.Contains(code, "(") {
		return
	}
	if s.shown[start-1] == ' ' {
		s.shown[start-1] = ';'
	}
	s.show(start, end)
	if strings.HasPrefix(strings.TrimSpace(code), "{") && s.shown[start-1] == ';' {
		s.shown[start-1] = '!'
	}
}
