//! The `builtin` attribute. Its manual is the documentation of the module `spoor_vm::builtin`.

#![forbid(unsafe_code)]

mod default;
mod options;
mod outcome;
mod parameter;
mod shape;
mod unboxed;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, FnArg, Signature, Visibility};

use options::Options;
use outcome::Outcome;
use parameter::Parameter;

/// A function with its body left unparsed, which keeps expansion quick.
struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: TokenStream,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Function> {
        Ok(Function {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: input.parse()?,
        })
    }
}

#[proc_macro_attribute]
pub fn builtin(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut options = Options::default();
    let parser = syn::meta::parser(|option| options.read(&option));
    syn::parse_macro_input!(arguments with parser);
    let function = syn::parse_macro_input!(item as Function);
    expand(&options, function).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(options: &Options, mut function: Function) -> syn::Result<TokenStream> {
    let (mut takes_vm, mut receiver) = (false, None);
    let mut parameters = Vec::new();
    for input in &mut function.signature.inputs {
        let FnArg::Typed(input) = input else { return Err(syn::Error::new_spanned(input, "a builtin has no self")) };
        match parameter::name_of(input)?.as_str() {
            "vm" => takes_vm = true,
            "this" => receiver = Some(quote!(support::this(vm, context)?)),
            "called_class" => receiver = Some(quote!(support::called_class(context))),
            _ => parameters.push(Parameter::read(input)?),
        }
    }
    parameter::settle_required(&mut parameters);
    let name = options.name.clone().unwrap_or_else(|| function.signature.ident.unraw().to_string());
    if options.leaf && name.contains("::") != receiver.is_some() {
        return Err(syn::Error::new_spanned(&function.signature, "a leaf method takes `this` or `called_class`"));
    }
    let outcome = Outcome::of(&function.signature.output);
    let entry = entry(&function.signature, takes_vm, receiver.as_ref(), &parameters, &outcome);
    let leaf = options.leaf.then(|| leaf_entry(receiver.is_some()));

    let is_plain_leaf = options.leaf && !takes_vm && receiver.is_none();
    let Signature { ident, output, .. } = &function.signature;
    let unboxed = options::optional(is_plain_leaf.then(|| unboxed::entry(ident, &parameters, output)).flatten());

    let declarations: Vec<_> = parameters.iter().map(Parameter::declaration).collect();
    let result = match &options.returns {
        Some(result) => result.clone(),
        None => outcome.php_type()?,
    };
    let separator = if result.is_empty() { "" } else { ": " };
    let php_signature = format!("({}){separator}{result}", declarations.join(", "));
    let registrations = [&name].into_iter().chain(&options.aliases).enumerate().map(|(index, name)| {
        let (item, builtin) = (format_ident!("BUILTIN_{index}"), options.describe(name, &php_signature));
        quote! {
            #[support::linkme::distributed_slice(support::FUNCTIONS)]
            #[linkme(crate = support::linkme)]
            static #item: ::spoor_vm::Builtin = #builtin;
        }
    });

    let Function { attributes, visibility, signature, body } = &function;
    // PHP decides how many parameters there are.
    let lint = (signature.inputs.len() > 7).then(|| quote!(#[allow(clippy::too_many_arguments)]));
    Ok(quote! {
        #(#attributes)* #lint #visibility #signature #body
        #[allow(unsafe_code)] // For the linker section.
        const _: () = {
            use ::spoor_vm::builtin::support;
            #entry
            #leaf
            const UNBOXED: Option<&::spoor_vm::builtin::Unboxed> = #unboxed;
            #(#registrations)*
        };
    })
}

/// Calls the function if the arguments fit as they are. If not, shared code makes them fit and comes back.
fn entry(
    signature: &Signature,
    takes_vm: bool,
    receiver: Option<&TokenStream>,
    parameters: &[Parameter],
    outcome: &Outcome,
) -> TokenStream {
    let function = &signature.ident;
    let count = parameters.len();
    let arity = (!parameters.last().is_some_and(Parameter::is_variadic)).then(|| quote!(arguments.len() <= #count));
    let tests = parameters.iter().enumerate().flat_map(|(position, parameter)| parameter.tests(position));
    let tests = arity.into_iter().chain(tests);
    let preparations = parameters.iter().enumerate().map(|(position, parameter)| parameter.preparation(position));
    let arguments = parameters.iter().enumerate().map(|(position, parameter)| parameter.argument(position));
    let accepted = parameters.iter().map(Parameter::accepted);
    let vm = takes_vm.then(|| quote!(vm,));
    let (binding, receiver) =
        (receiver.map(|found| quote!(let receiver = #found;)), receiver.map(|_| quote!(receiver,)));
    let result = outcome.convert(quote!(self::#function(#vm #receiver #(#arguments),*)));
    let body = quote! {
        if #(#tests)&&* {
            #binding
            #(#preparations)*
            let outcome = #result;
            return Ok(outcome);
        }
        support::coerce(vm, arguments, &[#(#accepted),*], entry)
    };
    let (vm, value) = (quote!(vm: &mut ::spoor_vm::Vm), quote!(::spoor_vm::Value));
    if receiver.is_none() {
        return quote!(fn entry(#vm, arguments: &[#value]) -> ::spoor_vm::Result<#value> { #body });
    }
    quote! {
        #[inline(always)]
        fn method(#vm, context: &#value, arguments: &[#value]) -> ::spoor_vm::Result<#value> { #body }

        fn entry(#vm, arguments: &[#value]) -> ::spoor_vm::Result<#value> {
            let context = support::context(vm)?;
            method(vm, &context, arguments)
        }
    }
}

fn leaf_entry(is_method: bool) -> TokenStream {
    let entry = if is_method { quote!(|vm, lent| method(vm, &lent[0], &lent[1..])) } else { quote!(entry) };
    quote! {
        extern "C" fn leaf(
            vm: &mut ::spoor_vm::Vm,
            arguments: support::LentArguments<'_>,
            coerces: bool,
            result: &::core::cell::Cell<::spoor_vm::value::Raw>,
        ) {
            result.set(support::speculate(vm, arguments.get(), coerces, #entry));
        }
    }
}
