package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/view"
	"kustz-valtrace/shared/diag"
)

// take gives a message's parameters to a function.
func take[Params any](r *jsonrpc2.Request, handle func(Params)) error {
	var params Params
	if r.Params == nil || json.Unmarshal(*r.Params, &params) != nil {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "the parameters do not fit " + r.Method}
	}
	handle(params)
	return nil
}

// call is take for a function with a result.
func call[Params, Result any](r *jsonrpc2.Request, handle func(Params) (Result, error)) (json.RawMessage, error) {
	var result Result
	var refusal error
	if err := take(r, func(params Params) { result, refusal = handle(params) }); err != nil || refusal != nil {
		return nil, errors.Join(err, refusal)
	}
	return json.Marshal(result)
}

// reply can do nothing about a client that has gone.
func reply(ctx context.Context, conn *jsonrpc2.Conn, r *jsonrpc2.Request, result json.RawMessage, err error) {
	if err == nil {
		_ = conn.Reply(ctx, r.ID, result)
		return
	}
	refusal, isOwn := errors.AsType[*jsonrpc2.Error](err)
	if !isOwn {
		refusal = &jsonrpc2.Error{Code: codeContentModified, Message: "the text has changed"}
	}
	_ = conn.ReplyWithError(ctx, r.ID, refusal)
}

// pathOf reports false for anything but a file on this machine.
func pathOf(uri protocol.DocumentUri) (string, bool) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" {
		return "", false
	}
	if onDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(onDrive) != "" {
		return filepath.FromSlash(onDrive), true
	}
	return parsed.Path, true
}

func uriOf(path string) protocol.DocumentUri {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func placeOf(text *buffer.Buffer, p protocol.Position) buffer.Place {
	return text.PlaceAt(int(p.Line)+1, int(p.Character))
}

func rangeOf(text *buffer.Buffer, r buffer.Range) protocol.Range {
	position := func(p buffer.Place) protocol.Position {
		return protocol.Position{Line: protocol.UInteger(p.Line - 1), Character: protocol.UInteger(text.Units(p))}
	}
	return protocol.Range{Start: position(r.Start), End: position(r.End)}
}

// locations leaves out the origins that are no place in a file.
func locations(v *view.View, origins ...diag.Origin) []protocol.Location {
	found := []protocol.Location{}
	for _, origin := range origins {
		if file, place, ok := v.Locate(origin); ok {
			found = append(found, protocol.Location{URI: uriOf(file.Path), Range: rangeOf(file.Buffer, place)})
		}
	}
	return found
}

func markdown(text string) protocol.MarkupContent {
	return protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func diagnostic(v *view.View, f *diag.Finding) protocol.Diagnostic {
	text := v.Open[f.Origin.Source]
	severities := map[diag.Severity]protocol.DiagnosticSeverity{
		diag.Error:   protocol.DiagnosticSeverityError,
		diag.Warning: protocol.DiagnosticSeverityWarning,
		diag.Info:    protocol.DiagnosticSeverityInformation,
	}
	d := protocol.Diagnostic{
		Range: rangeOf(text, text.RangeOf(f.Origin)), Severity: new(severities[f.Severity]),
		Source: new("valtrace"), Code: &protocol.IntegerOrString{Value: f.Rule}, Message: f.Message,
	}
	if f.Hint != "" {
		d.Message += "\nfix: " + f.Hint
	}
	switch f.Rule {
	case view.RuleUnused:
		d.Range, d.Severity = rangeOf(text, buffer.Whole(f.Origin)), new(protocol.DiagnosticSeverityHint)
		d.Tags = []protocol.DiagnosticTag{protocol.DiagnosticTagUnnecessary}
	case "redundant": // which the command only counts
		d.Severity = new(protocol.DiagnosticSeverityHint)
	}
	for _, related := range f.Related {
		for _, place := range locations(v, related.Origin) {
			d.RelatedInformation = append(d.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: place, Message: related.Message})
		}
	}
	return d
}
