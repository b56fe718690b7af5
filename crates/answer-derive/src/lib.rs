//! `#[derive(Answer)]`. See `grading::Answer` for what the attributes mean.

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Expr, Field, LitStr, Meta, parse_macro_input};

#[proc_macro_derive(Answer, attributes(answer))]
pub fn derive_answer(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(input: &DeriveInput) -> syn::Result<proc_macro2::TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(syn::Error::new_spanned(input, "an answer is a struct with named fields"));
    };
    let name = &input.ident;
    let entries = data.fields.iter().map(entry).collect::<syn::Result<Vec<_>>>()?;
    let is_checked =
        data.fields.iter().flat_map(|field| &field.attrs).any(|attribute| attribute.path().is_ident("answer"));
    Ok(quote! {
        impl ::grading::Answer for #name {
            const IS_CHECKED: bool = #is_checked;

            fn into_node(self) -> ::grading::Node {
                ::grading::Node::Fields(vec![#(#entries),*])
            }
        }
    })
}

/// A field's key, which its comment and its attributes describe, and its value.
fn entry(field: &Field) -> syn::Result<proc_macro2::TokenStream> {
    let ident = &field.ident;
    let name = ident.as_ref().map(ToString::to_string).unwrap_or_default();
    let mut hint = Vec::new();
    let mut calls = Vec::new();
    for attribute in &field.attrs {
        match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => hint.push(&doc.value as &Expr),
            Meta::List(list) if list.path.is_ident("answer") => list.parse_nested_meta(|word| {
                let method = format_ident!("{}", word.path.require_ident()?);
                let value = word.value().ok().map(|value| value.parse::<LitStr>()).transpose()?;
                calls.push(quote!(.#method(#value)));
                Ok(())
            })?,
            _ => {}
        }
    }
    Ok(quote! {
        (&const { ::grading::Key::new(#name, concat!(#(#hint),*)) #(#calls)* }, ::grading::Answer::into_node(self.#ident))
    })
}
