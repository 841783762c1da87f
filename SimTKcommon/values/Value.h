// A value of any copyable type, as the State stores discrete variables and cache entries.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/String.h"

#include <typeinfo>
#include <utility>

namespace carom::detail {
/// The name of a type as it is written in source code.
std::string typeName(const std::type_info& type);
[[noreturn, gnu::cold]] void failValueType(const std::type_info& held,
                                           const std::type_info& wanted);
} // namespace carom::detail

namespace SimTK::inline carom_abi {

template <class T> class Value;

class AbstractValue {
public:
    virtual ~AbstractValue() = default;
    virtual AbstractValue* clone() const = 0;
    virtual const std::type_info& getType() const = 0;
    /// Assigns in place. Throws unless the other holds the same type.
    virtual void compatibleAssign(const AbstractValue& other) = 0;
    /// Saves it in a checkpoint, or restores it.
    virtual void transfer(carom::Archive& archive) {
        archive.refuse("it does not override AbstractValue::transfer. Derive it from Value<T>.");
    }

    AbstractValue& operator=(const AbstractValue& other) {
        if (this != &other) compatibleAssign(other);
        return *this;
    }
    bool isCompatible(const AbstractValue& other) const { return getType() == other.getType(); }
    String getTypeName() const { return carom::detail::typeName(getType()); }
    template <class T> const T& getValue() const { return Value<T>::downcast(*this).get(); }
    template <class T> T& updValue() { return Value<T>::updDowncast(*this).upd(); }

protected:
    AbstractValue() = default;
    AbstractValue(const AbstractValue&) = default;
};

template <class T> class Value : public AbstractValue {
public:
    Value() : value_() {}
    explicit Value(T value) : value_(std::move(value)) {}
    Value(const Value&) = default;
    ~Value() override = default;
    Value& operator=(const Value& other) { // NOLINT(bugprone-unhandled-self-assignment)
        value_ = other.value_;
        return *this;
    }
    Value& operator=(const T& value) {
        value_ = value;
        return *this;
    }

    const T& get() const { return value_; }
    T& upd() { return value_; }
    void set(const T& value) { value_ = value; }
    operator const T&() const { return value_; }
    operator T&() { return value_; }

    Value* clone() const override { return new Value(*this); }
    const std::type_info& getType() const final { return typeid(T); }
    void compatibleAssign(const AbstractValue& other) override { *this = downcast(other); }
    void transfer(carom::Archive& archive) override { archive(value_); }

    static bool isA(const AbstractValue& value) { return value.getType() == typeid(T); }
    static const Value& downcast(const AbstractValue& value) {
        if (!isA(value)) carom::detail::failValueType(value.getType(), typeid(T));
        return static_cast<const Value&>(value);
    }
    static Value& updDowncast(AbstractValue& value) {
        return const_cast<Value&>(downcast(std::as_const(value)));
    }
    static Value& downcast(AbstractValue& value) { return updDowncast(value); }

private:
    T value_;
};

} // namespace SimTK::inline carom_abi
