package lsp

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/view"
	"kustz-valtrace/shared/lists"
)

func (now state) answer(ctx context.Context, r *jsonrpc2.Request) (json.RawMessage, error) {
	switch r.Method {
	case protocol.MethodTextDocumentHover:
		return call(r, func(p protocol.HoverParams) (*protocol.Hover, error) { return now.hover(ctx, p) })
	case protocol.MethodTextDocumentDefinition:
		return call(r, now.definition)
	case protocol.MethodTextDocumentReferences:
		return call(r, now.references)
	case protocol.MethodTextDocumentCodeAction:
		return call(r, now.fixes)
	case protocol.MethodTextDocumentCompletion:
		return call(r, func(p protocol.CompletionParams) ([]item, error) { return now.completion(ctx, p), nil })
	case protocol.MethodCompletionItemResolve:
		return call(r, now.resolve)
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "valtrace does not answer " + r.Method}
}

// at returns a document without text for a file that is not open, or lies outside the repository.
func (now state) at(p protocol.TextDocumentPositionParams) (document, buffer.Place) {
	d := lists.Find(now.documents, func(d document) bool { return d.uri == p.TextDocument.URI })
	if d.text == nil {
		return d, buffer.Place{}
	}
	return d, placeOf(d.text, p.Position)
}

func (now state) hover(ctx context.Context, p protocol.HoverParams) (*protocol.Hover, error) {
	d, at := now.at(p.TextDocumentPositionParams)
	if d.text == nil {
		return nil, nil
	}
	h, found := now.view.Hover(ctx, d.name, at)
	if !found {
		return nil, now.ended()
	}
	key := rangeOf(d.text, d.text.RangeOf(h.At))
	return &protocol.Hover{Contents: markdown(h.Markdown()), Range: &key}, now.ended()
}

func (now state) definition(p protocol.DefinitionParams) ([]protocol.Location, error) {
	d, at := now.at(p.TextDocumentPositionParams)
	if d.text == nil {
		return nil, nil
	}
	return locations(now.view, now.view.Definitions(d.name, at)...), now.ended()
}

func (now state) references(p protocol.ReferenceParams) ([]protocol.Location, error) {
	d, at := now.at(p.TextDocumentPositionParams)
	if d.text == nil {
		return nil, nil
	}
	return locations(now.view, now.view.References(d.name, at, p.Context.IncludeDeclaration)...), now.ended()
}

func (now state) fixes(p protocol.CodeActionParams) (actions []protocol.CodeAction, _ error) {
	d, _ := now.at(protocol.TextDocumentPositionParams{TextDocument: p.TextDocument})
	if d.text == nil {
		return nil, nil
	}
	findings, _ := now.view.Findings(d.name) // it fails only if the view has ended
	for _, finding := range findings {
		if line := protocol.UInteger(finding.Origin.Line - 1); line < p.Range.Start.Line || line > p.Range.End.Line {
			continue
		}
		for _, fix := range now.view.Fixes(d.name, finding) {
			edits := lists.Map(fix.Edits, func(edit buffer.Edit) protocol.TextEdit {
				return protocol.TextEdit{Range: rangeOf(d.text, edit.Range), NewText: edit.Text}
			})
			actions = append(actions, protocol.CodeAction{
				Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{diagnostic(now.view, finding)},
				Edit:        &protocol.WorkspaceEdit{Changes: map[protocol.DocumentUri][]protocol.TextEdit{d.uri: edits}},
			})
		}
	}
	return actions, now.ended()
}

// item is a completion item that keeps its offer, for the request that asks for its comment.
type item struct {
	protocol.CompletionItem
	Data view.Offer `json:"data"`
}

// completion does not wait for the findings of the text that is being typed: a chart's keys stay the same.
func (now state) completion(ctx context.Context, p protocol.CompletionParams) []item {
	d, at := now.at(p.TextDocumentPositionParams)
	if d.text == nil {
		return nil
	}
	slot, isKey := d.text.SlotAt(at)
	if !isKey {
		return nil
	}
	var offers []view.Offer
	isKnown := false
	if now.checked != nil {
		offers, isKnown = now.checked.Offers(d.name, slot)
	}
	if !isKnown {
		offers, _ = now.view.Filled(ctx, d.name, slot).Offers(d.name, slot)
	}
	return lists.Map(offers, func(offer view.Offer) item {
		edit := protocol.TextEdit{Range: rangeOf(d.text, slot.Word), NewText: buffer.Spell(offer.Name())}
		switch {
		case slot.HasColon:
		case offer.Opens:
			edit.NewText += ":"
		default:
			edit.NewText += ": "
		}
		kind := protocol.CompletionItemKindProperty
		return item{protocol.CompletionItem{Label: offer.Name(), Kind: &kind, TextEdit: edit}, offer}
	})
}

// resolve returns the item with its other fields as they came.
func (now state) resolve(fields map[string]json.RawMessage) (map[string]json.RawMessage, error) {
	var offer view.Offer
	if json.Unmarshal(fields["data"], &offer) == nil {
		doc := cmp.Or(now.checked, now.view).Doc(offer)
		fields["documentation"], _ = json.Marshal(markdown(doc.Markdown())) // two strings cannot fail
	}
	return fields, nil
}
