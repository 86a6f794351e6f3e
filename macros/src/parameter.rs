//! A builtin's parameters: how each is declared in PHP, and how it gets its argument.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{LitStr, Pat, PatType, Type};

use crate::default::DefaultValue;
use crate::shape;

pub struct Parameter {
    name: String,
    /// The name of the Rust type, within any `Option`.
    rust_type: String,
    borrowed: bool,
    pub is_option: bool,
    /// What the entry enforces, in PHP, null aside.
    checked_type: String,
    /// Stands in the signature instead.
    shown_type: Option<String>,
    by_reference: bool,
    absence: Absence,
}

/// What a missing argument means.
enum Absence {
    Error,
    Null,
    /// `None`, which null does not give.
    Unknown,
    Default(Box<DefaultValue>),
}

pub fn name_of(input: &PatType) -> syn::Result<String> {
    match &*input.pat {
        Pat::Ident(pattern) => Ok(pattern.ident.unraw().to_string().trim_start_matches('_').to_owned()),
        other => Err(syn::Error::new_spanned(other, "a builtin's parameter needs a name")),
    }
}

/// An `Option` before a required parameter is nullable, but cannot be left out.
pub fn settle_required(parameters: &mut [Parameter]) {
    let last = parameters.iter().rposition(Parameter::is_required).unwrap_or(0);
    parameters[..last].iter_mut().for_each(|parameter| parameter.absence = Absence::Error);
}

pub fn variable(position: usize) -> Ident {
    format_ident!("argument_{position}")
}

/// The constant of `support` for one member of a union, unless that is a class.
fn accepted_by(member: &str) -> Option<&'static str> {
    Some(match member {
        "" | "mixed" => "MIXED",
        "callable" => "CALLABLE",
        "null" => "NULL",
        "bool" | "false" | "true" => "BOOL",
        "int" => "INT",
        "float" => "FLOAT",
        "string" => "STRING",
        "array" => "ARRAY",
        "object" => "OBJECT",
        "resource" => "RESOURCE",
        _ => return None,
    })
}

impl Parameter {
    /// Takes our attributes off the input.
    pub fn read(input: &mut PatType) -> syn::Result<Parameter> {
        let inner = shape::inside("Option", &input.ty);
        let rust_type = shape::name(inner.unwrap_or(&input.ty));
        let php_type = shape::php_type(&rust_type)
            .ok_or_else(|| syn::Error::new_spanned(&input.ty, "no PHP type corresponds to this"))?;
        let mut parameter = Parameter {
            name: name_of(input)?,
            borrowed: matches!(inner.unwrap_or(&input.ty), Type::Reference(_)),
            is_option: inner.is_some(),
            checked_type: if rust_type == "Resource" { "resource" } else { php_type }.to_owned(),
            shown_type: None,
            by_reference: rust_type == "Reference",
            absence: if inner.is_some() { Absence::Null } else { Absence::Error },
            rust_type,
        };
        for attribute in std::mem::take(&mut input.attrs) {
            let text = || attribute.parse_args::<LitStr>().map(|text| text.value());
            match attribute.path().require_ident()?.to_string().as_str() {
                "default" => parameter.absence = Absence::Default(attribute.parse_args()?),
                "optional" => parameter.absence = Absence::Unknown,
                "required" => parameter.absence = Absence::Error,
                "reference" => parameter.by_reference = true,
                "php" => parameter.checked_type = text()?,
                "shown" => parameter.shown_type = Some(text()?),
                "name" => parameter.name = text()?,
                _ => input.attrs.push(attribute),
            }
        }
        Ok(parameter)
    }

    pub fn is_variadic(&self) -> bool {
        self.rust_type == "[Value]"
    }

    pub fn is_required(&self) -> bool {
        matches!(self.absence, Absence::Error) && !self.is_variadic()
    }

    /// The Rust type, if that says all that an argument must be.
    pub fn plain_type(&self) -> Option<&str> {
        (shape::php_type(&self.rust_type) == Some(&self.checked_type)).then_some(&self.rust_type)
    }

    fn is_nullable(&self) -> bool {
        self.checked_type.starts_with('?') || self.is_option && !matches!(self.absence, Absence::Unknown)
    }

    fn members(&self) -> impl Iterator<Item = &str> {
        let expand = |member| if member == "iterable" { vec!["Traversable", "array"] } else { vec![member] };
        self.checked_type.trim_start_matches('?').split('|').flat_map(expand)
    }

    /// As in `?int $length = null`.
    pub fn declaration(&self) -> String {
        let php_type = match &self.shown_type {
            Some(shown) => shown.clone(),
            None if self.members().any(|member| member == "resource") => String::new(),
            None if self.is_nullable() => shape::nullable(&self.checked_type),
            None => self.checked_type.clone(),
        };
        let reference = if self.by_reference { "&" } else { "" };
        let dots = if self.is_variadic() { "..." } else { "" };
        let default = match &self.absence {
            Absence::Error => String::new(),
            Absence::Null => " = null".to_owned(),
            Absence::Unknown => " = UNKNOWN".to_owned(),
            Absence::Default(default) => format!(" = {}", default.php),
        };
        format!("{php_type} {reference}{dots}${}{default}", self.name).trim_start().to_owned()
    }

    /// The `support::Accepted` that describes it.
    pub fn accepted(&self) -> TokenStream {
        let traits = [
            (self.is_nullable(), "NULL"),
            (!matches!(self.absence, Absence::Error), "ABSENT"),
            (self.rust_type == "Reference", "REFERENCE"),
            (self.is_variadic(), "VARIADIC"),
        ];
        let names = self.members().map(|member| accepted_by(member).unwrap_or("OBJECT"));
        let mut names: Vec<_> = names.chain(traits.into_iter().filter_map(|(on, name)| on.then_some(name))).collect();
        names.sort_unstable();
        names.dedup();
        let names = names.into_iter().map(|name| format_ident!("{name}"));
        quote!(#(support::#names)|*)
    }

    /// The conditions under which the argument fits as it is. They bind its variable.
    pub fn tests(&self, position: usize) -> Vec<TokenStream> {
        let (variable, accepted) = (variable(position), self.accepted());
        let fits = quote!(support::fits(arguments, #position, #accepted));
        let take = match self.absence {
            Absence::Error => quote!(required),
            Absence::Null => quote!(nullable),
            Absence::Unknown | Absence::Default(_) => quote!(optional),
        };
        let binding = quote!(let Some(#variable) = support::#take(arguments, #position));
        match self.rust_type.as_str() {
            "[Value]" | "Callable" => vec![fits],
            "Value" | "Reference" if !matches!(self.checked_type.as_str(), "" | "mixed") => vec![fits, binding],
            _ => vec![binding],
        }
    }

    /// The checks that need the VM.
    pub fn preparation(&self, position: usize) -> TokenStream {
        let variable = variable(position);
        let classes: Vec<_> = self.members().filter(|member| accepted_by(member).is_none()).collect();
        match self.rust_type.as_str() {
            "Callable" if self.is_option => {
                quote!(let #variable = support::nullable_callable(vm, arguments, #position)?;)
            }
            "Callable" => quote!(let #variable = support::callable(vm, &arguments[#position], #position, false)?;),
            _ if classes.is_empty() => quote!(),
            _ => {
                let variadic = self.is_variadic();
                quote!(support::check_class(vm, arguments, #position, #variadic, &[#(#classes),*])?;)
            }
        }
    }

    pub fn argument(&self, position: usize) -> TokenStream {
        let variable = variable(position);
        match (self.rust_type.as_str(), &self.absence) {
            ("[Value]", _) => quote!(arguments.get(#position..).unwrap_or_default()),
            ("Callable", _) if self.borrowed && self.is_option => quote!(#variable.as_ref()),
            ("Callable", _) if self.borrowed => quote!(&#variable),
            (rust_type, Absence::Default(default)) => {
                let default = default.as_rust(rust_type);
                let default = if self.is_option { quote!(Some(#default)) } else { default };
                quote!(#variable.unwrap_or(#default))
            }
            _ => quote!(#variable),
        }
    }
}
