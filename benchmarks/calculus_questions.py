"""Textbook questions, each ending in its answer, worked out without symopt or SymPy. None means that there is none."""

# fmt: off
# The function, the point, the side.
LIMITS = [
    ("(x^2-x-6)/(x-3)", "3", None, "5"), ("(x^3-8)/(x^2-4)", "2", None, "3"), ("(sqrt(x+9)-3)/x", "0", None, "1/6"),
    ("sin(5*x)/sin(3*x)", "0", None, "5/3"), ("(1-cos(x))/x^2", "0", None, "1/2"), ("(tan(x)-x)/x^3", "0", None, "1/3"),
    ("(exp(x)-1-x)/x^2", "0", None, "1/2"), ("x*log(x)", "0", "right", "0"), ("x^x", "0", "right", "1"),
    ("(1+3/x)^x", "oo", None, "exp(3)"), ("sqrt(x^2+4*x)-x", "oo", None, "2"),
    ("(3*x^2+1)/(2*x^2-x)", "oo", None, "3/2"), ("x/sqrt(4*x^2+1)", "-oo", None, "-1/2"),
    ("abs(x-2)/(x-2)", "2", None, None), ("1/(x-1)^2", "1", None, "oo"), ("x*sin(1/x)", "0", None, "0"),
    ("sin(1/x)", "0", None, None), ("1/log(x)-1/(x-1)", "1", None, "1/2"), ("x^3*exp(-x)", "oo", None, "0"),
    ("(x+1)/(x-3)", "3", "left", "-oo"),
]
DOMAINS = [
    ("sqrt(9-x^2)", "[-3, 3]"), ("log(x^2-4)", "(-oo, -2) U (2, oo)"), ("1/(x^2-5*x+6)", "(-oo, 2) U (2, 3) U (3, oo)"),
    ("sqrt(x-1)/(x-4)", "[1, 4) U (4, oo)"), ("asin(2*x-1)", "[0, 1]"), ("log(log(x))", "(1, oo)"),
    ("sqrt((x+1)/(x-2))", "(-oo, -1] U (2, oo)"), ("1/(1-exp(x))", "(-oo, 0) U (0, oo)"), ("sqrt(2-sqrt(x))", "[0, 4]"),
    ("1/sqrt(6-x-x^2)", "(-3, 2)"), ("x/log(x)", "(0, 1) U (1, oo)"), ("sqrt(abs(x)-1)", "(-oo, -1] U [1, oo)"),
]
RANGES = [
    ("x^2-4*x+7", "[3, oo)"), ("x/(x^2+1)", "[-1/2, 1/2]"), ("sqrt(4-x^2)", "[0, 2]"), ("x+1/x", "(-oo, -2] U [2, oo)"),
    ("exp(-x^2)", "(0, 1]"), ("x*exp(-x)", "(-oo, exp(-1)]"), ("(2*x+1)/(x-3)", "(-oo, 2) U (2, oo)"),
    ("3*sin(x)+1", "[-2, 4]"), ("x*log(x)", "[-exp(-1), oo)"), ("1/(1+exp(-x))", "(0, 1)"), ("x^4-2*x^2", "[-1, oo)"),
    ("abs(x-1)+2", "[2, oo)"),
]
# Where the function increases. Whether an end is open does not count.
INCREASING = [
    ("x^3-12*x", "(-oo, -2) U (2, oo)"), ("x^4-8*x^2", "(-2, 0) U (2, oo)"), ("x*exp(-x)", "(-oo, 1)"),
    ("log(x)/x", "(0, E)"), ("x/(x^2+4)", "(-2, 2)"), ("x+9/x", "(-oo, -3) U (3, oo)"),
    ("x^2*exp(x)", "(-oo, -2) U (0, oo)"), ("x*sqrt(6-x)", "(-oo, 4)"), ("3*x^4-4*x^3", "(1, oo)"),
    ("x^2-2*log(x)", "(1, oo)"), ("x^2/(x-1)", "(-oo, 0) U (2, oo)"), ("x-2*atan(x)", "(-oo, -1) U (1, oo)"),
]
# The equation, the order.
IMPLICIT = [
    ("x^2+y^2 = 25", 1, "-x/y"), ("x^3+y^3 = 6*x*y", 1, "(2*y-x^2)/(y^2-2*x)"),
    ("x^2+x*y+y^2 = 7", 1, "-(2*x+y)/(x+2*y)"), ("sqrt(x)+sqrt(y) = 4", 1, "-sqrt(y)/sqrt(x)"),
    ("sin(y) = x", 1, "1/cos(y)"), ("exp(y)+x*y = 1", 1, "-y/(exp(y)+x)"),
    ("x^2*y+x*y^2 = 6", 1, "-(2*x*y+y^2)/(x^2+2*x*y)"), ("cos(x+y) = x", 1, "-1-1/sin(x+y)"),
    ("y^2 = x^3+3*x", 1, "(3*x^2+3)/(2*y)"), ("log(y)+y = x^2", 1, "2*x*y/(1+y)"), ("x^2+y^2 = 9", 2, "-9/y^3"),
    ("x^3+y^3 = 1", 2, "-2*x/y^5"),
]
ANTIDERIVATIVES = [
    ("3*x^2-4/x^2+sqrt(x)", "x^3+4/x+2*x^(3/2)/3"), ("x*(x^2+1)^5", "(x^2+1)^6/12"),
    ("x*exp(2*x)", "(2*x-1)*exp(2*x)/4"), ("x^2*sin(x)", "(2-x^2)*cos(x)+2*x*sin(x)"), ("log(x)", "x*log(x)-x"),
    ("atan(x)", "x*atan(x)-log(1+x^2)/2"), ("exp(x)*cos(x)", "exp(x)*(sin(x)+cos(x))/2"),
    ("1/(x^2-4)", "log(abs((x-2)/(x+2)))/4"), ("(2*x+3)/(x^2+2*x+5)", "log(x^2+2*x+5)+atan((x+1)/2)/2"),
    ("1/(x*(x+1)^2)", "log(abs(x/(x+1)))+1/(x+1)"), ("sin(x)^2", "x/2-sin(2*x)/4"),
    ("sin(x)^3*cos(x)^2", "cos(x)^5/5-cos(x)^3/3"), ("tan(x)", "-log(abs(cos(x)))"),
    ("sqrt(4-x^2)", "x*sqrt(4-x^2)/2+2*asin(x/2)"), ("1/(x^2+1)^(3/2)", "x/sqrt(x^2+1)"),
    ("x*sqrt(x+1)", "2*(x+1)^(5/2)/5-2*(x+1)^(3/2)/3"), ("log(x)^2/x", "log(x)^3/3"),
    ("exp(x)/(1+exp(2*x))", "atan(exp(x))"), ("exp(sqrt(x))", "2*(sqrt(x)-1)*exp(sqrt(x))"),
    ("1/cos(x)", "log(abs(1/cos(x)+tan(x)))"),
]
# The function, its ends. An integral that diverges in any way has None.
INTEGRALS = [
    ("x^3-2*x", "0", "3", "45/4"), ("sin(x)^2", "0", "pi", "pi/2"), ("x*exp(x)", "0", "1", "1"),
    ("log(x)", "1", "e", "1"), ("sqrt(9-x^2)", "-3", "3", "9*pi/2"), ("abs(x^2-1)", "0", "2", "2"),
    ("x/sqrt(x^2+9)", "0", "4", "2"), ("1/(x^2+3*x+2)", "0", "1", "log(4/3)"), ("x*cos(x)", "0", "pi", "-2"),
    ("tan(x)^2", "0", "pi/4", "1-pi/4"), ("1/(1+x^2)", "-oo", "oo", "pi"), ("x^2*exp(-x)", "0", "oo", "2"),
    ("1/sqrt(x)", "0", "4", "4"), ("log(x)", "0", "1", "-1"), ("1/x^2", "-1", "1", None),
    ("1/(x*log(x))", "2", "oo", None), ("exp(-x^2)", "-oo", "oo", "sqrt(pi)"), ("exp(-x)*sin(x)", "0", "oo", "1/2"),
    ("1/(x-1)", "0", "3", None), ("1/(2+cos(x))", "0", "2*pi", "2*pi/sqrt(3)"),
]
# fmt: on
