//! What stands in the attribute's parentheses.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Ident, LitStr};

#[derive(Default)]
pub struct Options {
    pub name: Option<String>,
    pub aliases: Vec<String>,
    pub returns: Option<String>,
    pub leaf: bool,
    hidden: bool,
    prefer_reference: bool,
    intrinsic: Option<Ident>,
    twin: Option<syn::Expr>,
    /// In PHP.
    attributes: Option<String>,
}

fn text(option: &ParseNestedMeta<'_>) -> syn::Result<String> {
    Ok(option.value()?.parse::<LitStr>()?.value())
}

pub fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

impl Options {
    pub fn read(&mut self, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match option.path.require_ident()?.to_string().as_str() {
            "name" => self.name = Some(text(option)?),
            "alias" => self.aliases.push(text(option)?),
            "returns" => self.returns = Some(text(option)?),
            "leaf" => self.leaf = true,
            "hidden" => self.hidden = true,
            "prefer_reference" => self.prefer_reference = true,
            "twin" => self.twin = Some(option.value()?.parse()?),
            "intrinsic" => self.intrinsic = Some(option.value()?.parse()?),
            "deprecated" => {
                let mut arguments = Vec::new();
                option.parse_nested_meta(|argument| {
                    arguments.push(format!("{}: {:?}", argument.path.require_ident()?, text(&argument)?));
                    Ok(())
                })?;
                self.attributes = Some(format!("#[\\Deprecated({})]", arguments.join(", ").replace('$', "\\$")));
            }
            _ => return Err(option.error("unknown option")),
        }
        Ok(())
    }

    /// The `Builtin` for one of the function's names.
    pub fn describe(&self, name: &str, signature: &str) -> TokenStream {
        let (leaf, prefer_reference) = (optional(self.leaf.then(|| quote!(leaf))), self.prefer_reference);
        let hidden = self.hidden;
        let twin = optional(self.twin.as_ref().map(|twin| quote!(&#twin)));
        let intrinsic = optional(self.intrinsic.as_ref().map(|name| quote!(::spoor_vm::builtin::Intrinsic::#name)));
        let attributes = optional(self.attributes.as_ref().map(|attributes| quote!(#attributes)));
        quote! {
            ::spoor_vm::Builtin {
                name: #name,
                signature: #signature,
                entry,
                leaf: #leaf,
                unboxed: UNBOXED,
                intrinsic: #intrinsic,
                twin: #twin,
                is_hidden: #hidden,
                prefers_reference: #prefer_reference,
                attributes: #attributes,
                origin: support::Origin::new(#name, module_path!()),
            }
        }
    }
}
