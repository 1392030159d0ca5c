mod guards;
mod syntax;
mod vectors;
